import { call, events } from "./api.js";
import { byId, focusQuestion, showProblem } from "./dom.js";
import { TurnView } from "./turn.js";

const NEAR_END_PIXELS = 120;

let conversationId = null;
let inFlight = null;
let opening = 0;
let surface;

/** The chat page or the widget: `entered(conversationId)`, `settled()` after each answer, and a `look` for its turns. */
export function setUpThread(chosen) {
  surface = chosen;
}

export const isAnswering = () => Boolean(inFlight);
export const stop = () => inFlight?.abort();

export async function openConversation(id) {
  const mine = ++opening;
  stop();
  conversationId = id;
  byId("thread").replaceChildren();
  byId("welcome").hidden = Boolean(id);
  const turns = id ? await turnsOf(id) : [];
  if (opening !== mine) return;
  for (const turn of turns) {
    const view = addTurn(turn.question, turn.standalone_question, () => ask(turn.question));
    if (turn.status === "answered") view.finish(turn);
    else view.fail(turn.error?.message ?? "This question has no answer.");
  }
  scrollToEnd();
}

/** If it cannot be read, the next question must start a new conversation. */
async function turnsOf(id) {
  try {
    return (await call("GET", `conversations/${id}`)).turns;
  } catch (error) {
    if (conversationId === id) await openConversation(null);
    throw error;
  }
}

/** Returns false, and sends nothing, while another answer is on its way. */
export function ask(question, cache = "use") {
  const mode = byId("composer").elements.mode.value;
  const body = { question, mode, cache, conversation_id: conversationId };
  return start(question, question, "ask", body, () => ask(question, cache));
}

function accept(offer, question) {
  return start("Yes, please.", question, `offers/${offer.id}/accept`, {}, () => accept(offer, question));
}

function choose(suggestion, question) {
  const mode = byId("composer").elements.mode.value;
  const body = { question, mode, suggestion_id: suggestion.id, conversation_id: conversationId };
  return start(suggestion.question, question, "ask", body, () => choose(suggestion, question));
}

function start(message, question, path, body, retry) {
  if (inFlight) return false;
  showProblem("");
  follow(addTurn(message, question, retry), path, body);
  scrollToEnd();
  focusQuestion();
  return true;
}

function addTurn(message, question, retry) {
  const actions = {
    retry,
    accept: (offer) => accept(offer, question),
    choose: (suggestion) => choose(suggestion, question),
    afresh: () => ask(question, "refresh"),
  };
  const view = new TurnView(message, actions, surface.look);
  byId("thread").append(view.node);
  return view;
}

async function follow(view, path, body) {
  setInFlight(new AbortController());
  try {
    for await (const [name, data] of events(path, body, inFlight.signal)) {
      keepingAtEnd(() => show(view, name, data));
    }
  } catch (error) {
    if (error.conversationId) enter(error.conversationId);
    // It was deleted elsewhere, so the next try starts another.
    if (error.field === "conversation_id") conversationId = null;
    keepingAtEnd(() => view.fail(error.name === "AbortError" ? "Stopped." : error.message, error));
  } finally {
    setInFlight(null);
  }
  await surface.settled?.();
}

function show(view, name, data) {
  if (name === "start") enter(data.conversation_id);
  if (name === "progress") view.showProgress(data.message);
  if (name === "delta") view.addText(data.text);
  if (name === "done") {
    view.finish(data);
    byId("announcer").textContent = `${data.answer} ${data.offer?.prompt ?? ""}`;
  }
}

function enter(id) {
  conversationId = id;
  surface.entered(id);
}

function setInFlight(controller) {
  const hadFocus = byId(controller ? "send" : "stop").matches(":focus");
  inFlight = controller;
  byId("send").hidden = Boolean(controller);
  byId("stop").hidden = !controller;
  if (hadFocus) byId(controller ? "stop" : "send").focus();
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
