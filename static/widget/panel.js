import { element } from "../chat/dom.js";

const OUTLINES = {
  new: "M12 20h9M16.5 3.5a2.1 2.1 0 0 1 3 3L7 19l-4 1 1-4Z",
  close: "M6 6l12 12M18 6 6 18",
  send: "M12 19V5M5 12l7-7 7 7",
  stop: "M7 7h10v10H7Z",
};
const CONTACT = "Contact us";

/** The elements that the chat page's modules look for, by the same ids. */
export function panel({ site, icon }) {
  const tool = (id, label, properties) => {
    return element("button", { id, type: "button", ariaLabel: label, title: label, ...properties }, icon(OUTLINES[id]));
  };
  const title = element("h2", { id: "title", dir: "auto" }, site.name);
  const chat = element(
    "dialog",
    { id: "panel", ariaLabel: site.name },
    element("div", { className: "bar" }, title, tool("new", "New conversation"), tool("close", "Close the chat")),
    messages(site),
    element("p", { id: "announcer", className: "unseen", role: "status" }),
    composer(site, tool),
  );
  const closer = element("form", { method: "dialog" }, element("h2", { id: "passage-title" }), element("button", {}, "Back"));
  const passage = element(
    "dialog",
    { id: "passage", ariaLabel: "Source", closedBy: "any" },
    closer,
    element("p", { id: "passage-note", className: "muted" }),
    element("div", { id: "passage-text", className: "scrolls", tabIndex: 0, dir: "auto", role: "region", ariaLabel: "Text" }),
  );
  return element("div", { className: "widget", lang: "en" }, chat, passage);
}

export function contactLink({ contact_link }, className = "") {
  const properties = { href: contact_link, className, target: "_blank", rel: "noopener" };
  return contact_link ? element("a", properties, CONTACT) : null;
}

export function privacyNotice({ keep_days }) {
  const days = keep_days === 1 ? "a day" : `${keep_days} days`;
  return `Staff may read your questions. They are erased ${days} after your last.`;
}

function messages({ greeting, starters }) {
  return element(
    "div",
    { id: "scroller", className: "scrolls", tabIndex: 0, role: "region", ariaLabel: "Messages" },
    element("p", { id: "greeting", dir: "auto" }, greeting),
    element("div", { id: "welcome", className: "suggestions" }, ...starters.map((text) => element("button", { dir: "auto" }, text))),
    element("div", { id: "thread" }),
  );
}

function composer(site, tool) {
  const question = element("textarea", {
    id: "question",
    rows: 1,
    dir: "auto",
    ariaLabel: "Your question",
    placeholder: "Ask a question",
    enterKeyHint: "send",
  });
  question.setAttribute("aria-describedby", "privacy");
  const buttons = [tool("send", "Send", { type: "submit" }), tool("stop", "Stop", { hidden: true })];
  return element(
    "form",
    { id: "composer" },
    element("p", { id: "problem", className: "problem error", role: "alert" }),
    element("div", { className: "field" }, question, modes(site), ...buttons),
    element("p", { className: "small-print" }, element("span", { id: "privacy" }), " ", contactLink(site)),
  );
}

function modes({ modes, usual_mode }) {
  const option = (value) => element("option", { value, selected: value === usual_mode }, value[0].toUpperCase() + value.slice(1));
  return element("select", { name: "mode", ariaLabel: "Mode", hidden: modes.length < 2 }, ...modes.map(option));
}
