import { call } from "./api.js";
import { badge, warning } from "./badge.js";
import { button, element } from "./dom.js";
import { renderMarkdown } from "./markdown.js";
import { openPassage } from "./passage.js";

const QUIET = { className: "quiet" };

/** One question and its answer. `actions` has `accept(offer)`, `afresh()` and `retry()`. */
export class TurnView {
  #text = "";
  #progress = element("p", { className: "progress" }, "Thinking…");
  #answer = element("div", { className: "answer", dir: "auto" });

  constructor(question, actions) {
    this.actions = actions;
    const asked = element("p", { className: "asked", dir: "auto" }, question);
    this.node = element("article", { className: "turn" }, asked, this.#answer, this.#progress);
  }

  showProgress(message) {
    Object.assign(this.#progress, { textContent: message, hidden: false });
  }

  addText(piece) {
    this.#progress.hidden = true;
    renderMarkdown(this.#answer, (this.#text += piece));
  }

  fail(message) {
    const retry = button("Try again", this.actions.retry, QUIET);
    this.#progress.replaceWith(element("p", { className: "error", role: "alert" }, message, " ", retry));
  }

  finish(answer) {
    renderMarkdown(this.#answer, answer.answer, answer.citations);
    const parts = [sources(answer), this.#facts(answer), this.#offer(answer)];
    this.#progress.replaceWith(...parts.filter(Boolean));
  }

  #facts(answer) {
    const { metadata } = answer;
    return element(
      "div",
      { className: "facts" },
      badge(metadata),
      metadata.needs_review && warning(metadata.uncited ? "Uncited" : "Under review"),
      answer.sources_changed && warning("A source has changed since"),
      ...verdictButtons(answer),
      button("Answer afresh", this.actions.afresh, QUIET),
    );
  }

  #offer({ offer }) {
    if (offer?.status !== "open" || !offer.documents.length) return null;
    const accept = () => this.actions.accept(offer) && card.remove();
    const decline = async () => {
      await call("POST", `offers/${offer.id}/decline`);
      card.replaceWith(element("p", { className: "muted" }, "Your documents stay unread."));
    };
    const card = element(
      "div",
      { className: "offer" },
      element("p", {}, offer.prompt),
      button("Yes, review them", accept, { className: "primary" }),
      button("No, this is fine", decline),
    );
    return card;
  }
}

function sources({ citations }) {
  const chips = citations.map((cited) => {
    const page = cited.page ? `, p. ${cited.page}` : "";
    return button(`${cited.number} · ${cited.title}${page}`, () => openPassage(cited));
  });
  return chips.length > 0 && element("div", { className: "sources" }, ...chips);
}

function verdictButtons(answer) {
  const show = (verdict) => {
    helpful.ariaPressed = verdict === "accepted";
    wrong.ariaPressed = verdict === "wrong";
  };
  const give = async (verdict, comment) => {
    show((await call("POST", `answers/${answer.id}/feedback`, { verdict, comment })).verdict);
  };
  const helpful = button("Helpful", () => give("accepted"), QUIET);
  const wrong = button("Wrong", () => askWhatIsWrong(wrong, (comment) => give("wrong", comment)), QUIET);
  show(answer.verdict);
  return [helpful, wrong];
}

function askWhatIsWrong(opener, report) {
  const label = "What is wrong? (optional)";
  const comment = element("input", { type: "text", placeholder: label, ariaLabel: label, maxLength: 2000 });
  const form = element("form", { className: "correction" }, comment, element("button", {}, "Report"));
  form.onsubmit = async (event) => {
    event.preventDefault();
    await report(comment.value);
    form.remove();
    opener.focus();
  };
  opener.closest(".turn").querySelector(".correction")?.remove();
  opener.parentElement.after(form);
  comment.focus();
}
