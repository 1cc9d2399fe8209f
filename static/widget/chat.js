import { setTransport } from "../chat/api.js";
import { isNotice, librariesOf } from "../chat/badge.js";
import { setUpComposer } from "../chat/composer.js";
import { byId, clearProblems, element, focusQuestion, setRoot, showProblem } from "../chat/dom.js";
import { isAnswering, openConversation, setUpThread, stop } from "../chat/thread.js";
import { Identity } from "./identity.js";
import { contactLink, panel, privacyNotice } from "./panel.js";

const SHEETS = ["../chat/base.css", "../chat/thread.css", "./widget.css"];
// As in widget.css. There the chat fills the screen, and is modal.
const small = matchMedia("(max-width: 520px), (max-height: 480px)");

let widget, identity, opener;

/** `given` comes from loader.js. */
export async function start(given) {
  widget = given;
  identity = new Identity(widget);
  await loadStyles();
  widget.root.append(panel(widget));
  setRoot(widget.root);
  setTransport((path, options) => identity.send(path, options));
  const contact = () => contactLink(widget.site, "contact");
  setUpThread({
    entered: (id) => (identity.conversation = id),
    look: { badge, contact, isReadByStaff: () => identity.isVisitor },
  });
  setUpComposer({ owner: widget.script.dataset.site, longest: widget.site.longest_question });
  setUpPanel();
  return { open, resume, toggle: () => (byId("panel").open ? close() : open(widget.launcher)) };
}

/** A rem is whatever the page made it, so the browser's own default size takes its place. */
async function loadStyles() {
  const read = async (name) => {
    const response = await fetch(new URL(name, import.meta.url), { credentials: "omit" });
    if (!response.ok) throw new Error(`The server answered ${response.status}.`);
    return response.text();
  };
  const text = (await Promise.all(SHEETS.map(read))).join("\n");
  const size = parseFloat(getComputedStyle(widget.root.host).fontSize) || 16;
  widget.addStyles(widget.root, text.replace(/([\d.]+)rem\b/g, (_, count) => `${count * size}px`));
}

function setUpPanel() {
  byId("close").onclick = close;
  byId("new").onclick = () => {
    // With no list of conversations, nobody would read the rest.
    stop();
    identity.conversation = null;
    clearProblems();
    openConversation(null);
    focusQuestion();
  };
  byId("panel").onkeydown = (event) => {
    if (event.key !== "Escape" || event.defaultPrevented || event.isComposing) return;
    event.preventDefault();
    close();
  };
  // A phone's back gesture closes it too.
  byId("panel").onclose = () => widget.onToggle(byId("panel").open);
  small.addEventListener("change", () => {
    if (!byId("panel").open) return;
    byId("panel").close();
    show();
  });
  visualViewport.addEventListener("resize", fitAboveKeyboard);
  visualViewport.addEventListener("scroll", fitAboveKeyboard);
  // A page that signs its user in or out without a reload.
  new MutationObserver(catchUp).observe(widget.script, { attributeFilter: ["data-token"] });
}

function open(from) {
  opener = from;
  if (!byId("panel").open) {
    show();
    if (!isAnswering()) catchUp();
  }
  focusQuestion();
}

/** On a new page it is open as it was left, but leaves the focus, and a small screen, to the page. */
function resume() {
  if (small.matches) return;
  byId("panel").open = true;
  widget.onToggle(true);
  catchUp();
}

function show() {
  if (small.matches) byId("panel").showModal();
  else byId("panel").show();
  widget.onToggle(true);
}

function close() {
  byId("panel").close();
  (opener?.isConnected ? opener : widget.launcher).focus({ preventScroll: true });
}

/** Another tab may have asked since, or another user signed in. Nothing is sent until that is known. */
async function catchUp() {
  const hold = (event) => {
    event.preventDefault();
    event.stopPropagation();
    caughtUp.then(() => byId("composer").requestSubmit());
  };
  const caughtUp = restore().finally(() => widget.root.removeEventListener("submit", hold, true));
  widget.root.addEventListener("submit", hold, true);
}

async function restore() {
  byId("welcome").hidden = true;
  await identity.refresh();
  byId("privacy").textContent = identity.isVisitor ? privacyNotice(widget.site) : "";
  clearProblems();
  try {
    await openConversation(identity.conversation);
  } catch (error) {
    if (error.isGone) identity.conversation = null;
    else showProblem(error);
  }
}

function fitAboveKeyboard() {
  const { height, offsetTop, scale } = visualViewport;
  const { style } = byId("panel").parentElement;
  style.setProperty("--seen-height", scale === 1 ? `${height}px` : "");
  style.setProperty("--seen-top", scale === 1 ? `${offsetTop}px` : "");
}

/** A visitor needs to know who wrote it, and not from which tier it came. */
function badge(metadata) {
  return !isNotice(metadata) && element("span", { className: "origin" }, author(metadata));
}

function author(metadata) {
  const libraries = librariesOf(metadata);
  if (metadata.curated) return "Answer from our team";
  if (metadata.quoted) return "Quoted, not written by AI";
  if (metadata.knowledge_source === "vault" && !metadata.vault_awareness.documents_searched) return "Your documents";
  return libraries ? `AI answer, from ${libraries}` : "AI answer";
}
