import { Conversation } from "./conversation.js";
import { byId, clearProblems, focusQuestion, showProblem } from "./dom.js";
import { giveBack, hold, release, takeBack } from "./draft.js";

const NEAR_END_PIXELS = 120;

let surface;
let current;
// Their answers go on while another conversation is open.
const busy = new Set();

/**
 * The chat page or the widget: `entered(id)` when the open conversation has one, `changed()` when
 * any answer starts or ends, and a `look` for its turns.
 */
export function setUpThread(chosen) {
  surface = chosen;
  current = newConversation(null);
  byId("thread").replaceChildren(current.node);
}

const find = (id) => [...busy].find((each) => id && each.id === id);

export const openId = () => current.id;
export const isAnswering = () => current.isAnswering;
export const isAnsweringIn = (id) => Boolean(find(id)?.isAnswering);
export const stopIn = (id) => find(id)?.stop();
export const refreshThread = () => current.refreshQuietly();

export function stop() {
  current.stop();
  showButtons();
}

export async function openConversation(id) {
  const opened = (current = find(id) ?? newConversation(id));
  byId("thread").replaceChildren(opened.node);
  byId("welcome").hidden = Boolean(id);
  showButtons();
  scrollToEnd();
  try {
    await opened.refresh();
  } catch (error) {
    // If it cannot be read, the next question must start a new conversation.
    if (current === opened && !opened.isBusy) await openConversation(null);
    throw error;
  }
}

function newConversation(id) {
  const isOpen = () => conversation === current;
  const conversation = new Conversation(id, {
    look: surface.look,
    actionsFor: ({ question, standalone_question }) => actions(standalone_question, () => ask(question)),
    changing: (change) => (isOpen() ? keepingAtEnd(change) : change()),
    announce: ({ answer, offer }) => isOpen() && (byId("announcer").textContent = `${answer} ${offer?.prompt ?? ""}`),
    entered(view) {
      release(view);
      if (isOpen()) surface.entered(conversation.id);
      surface.changed?.();
    },
  });
  return conversation;
}

/** Returns false, and sends nothing, while another answer is on its way. */
export function ask(question) {
  const retry = () => ask(question) && takeBack(question);
  return start(question, actions(question, retry), "ask", { question }, { isTyped: true });
}

function askAfresh(question) {
  return start(question, actions(question, () => askAfresh(question)), "ask", { question, cache: "refresh" });
}

function accept(offerId, question) {
  return start("Yes, please.", actions(question, () => accept(offerId, question)), `offers/${offerId}/accept`);
}

function choose(suggestion, question) {
  const body = { question, suggestion_id: suggestion.id };
  return start(suggestion.question, actions(question, () => choose(suggestion, question)), "ask", body);
}

function actions(question, sendAgain) {
  return {
    // A second "yes" would answer whichever offer is the latest by now.
    retry: (offerId) => (offerId ? accept(offerId, question) : sendAgain()),
    accept: (offerId) => accept(offerId, question),
    choose: (suggestion) => choose(suggestion, question),
    afresh: () => askAfresh(question),
  };
}

function start(message, turnActions, path, body, { isTyped } = {}) {
  if (current.isAnswering) return false;
  clearProblems();
  follow(current, current.add(message, turnActions), path, body, isTyped && message);
  scrollToEnd();
  focusQuestion();
  return true;
}

async function follow(conversation, view, path, body, typed) {
  busy.add(conversation);
  if (typed) hold(view, typed);
  const answering = conversation.answer(view, path, { ...body, mode: byId("composer").elements.mode.value });
  showButtons();
  const lost = await answering;
  if (!conversation.isBusy) busy.delete(conversation);
  if (lost && typed) giveBack(typed);
  release(view);
  if (lost && ((typed && lost.isRefusal) || conversation !== current)) {
    conversation.remove(view);
    showProblem(lost);
  }
  showButtons();
  if (!lost) surface.changed?.();
}

function showButtons() {
  const [shown, other] = (current.isAnswering ? ["stop", "send"] : ["send", "stop"]).map(byId);
  const hadFocus = other.matches(":focus");
  [shown.hidden, other.hidden] = [false, true];
  if (hadFocus) shown.focus();
}

/** Follows new text, unless the reader has scrolled up. */
function keepingAtEnd(change) {
  const { scrollHeight, scrollTop, clientHeight } = byId("scroller");
  change();
  if (scrollHeight - scrollTop - clientHeight < NEAR_END_PIXELS) scrollToEnd();
}

function scrollToEnd() {
  byId("scroller").scrollTop = byId("scroller").scrollHeight;
}
