import { call, events } from "./api.js";
import { element } from "./dom.js";
import { TurnView } from "./turn.js";

const POLL_MILLISECONDS = 700;
const RETRY_MILLISECONDS = 2000;
// The server notices a stop within two heartbeats.
const MOST_POLLS_BEFORE_ASKING = 10;

const pause = () => new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));

/**
 * One conversation's turns and the answer on its way, whether or not it is on screen.
 * `host` has `look`, `actionsFor(turn)`, `changing(change)`, `entered(view)` and `announce(answer)`.
 */
export class Conversation {
  node = element("div");
  #host;
  #views = [];
  // The request whose answer is awaited: its `view` and `controller`.
  #live = null;
  // It may be a stopped one that has yet to learn its conversation.
  #lastRequest = Promise.resolve();
  #openRequests = 0;
  #readings = 0;
  #poll;

  constructor(id, host) {
    this.id = id;
    this.#host = host;
  }

  get isAnswering() {
    return Boolean(this.#live);
  }

  get isBusy() {
    return this.#openRequests > 0;
  }

  /** At the end, or before the view `next`. */
  add(message, actions, next = null) {
    const view = new TurnView(message, actions, this.#host.look);
    this.#views.splice(next ? this.#views.indexOf(next) : this.#views.length, 0, view);
    this.node.insertBefore(view.node, next?.node ?? null);
    return view;
  }

  remove(view) {
    this.#views = this.#views.filter((each) => each !== view);
    view.node.remove();
  }

  /** Brings the turns up to date, and goes on doing so while one is being written elsewhere. */
  async refresh() {
    if (!this.id) return;
    const mine = ++this.#readings;
    const { turns } = await call("GET", `conversations/${this.id}`).catch((error) => {
      if (error.isGone || error.isRefusal) this.#pending.forEach((view) => this.#fail(view, error));
      this.#pollIn(RETRY_MILLISECONDS);
      throw error;
    });
    if (mine !== this.#readings) return;
    this.#host.changing(() => turns.reduceRight((next, turn) => this.#update(turn, next), null));
    this.#pollIn(POLL_MILLISECONDS);
  }

  get #pending() {
    return this.#views.filter((view) => view.isPending);
  }

  #pollIn(milliseconds) {
    clearTimeout(this.#poll);
    if (this.node.isConnected && this.#pending.length) this.#poll = setTimeout(() => this.refreshQuietly(), milliseconds);
  }

  /** Nobody asked for it, and the next one makes up for a failure. */
  refreshQuietly() {
    return this.refresh().catch(() => {});
  }

  /** Gives the turn's view. `next` is that of the turn after it. */
  #update(turn, next) {
    let view = this.#views.find(({ id }) => id === turn.id);
    // It may be that of a request which has yet to learn its id.
    if (!view && !next && this.isBusy) return null;
    view ??= this.add(turn.question, this.#host.actionsFor(turn), next);
    if (view !== this.#live?.view) view.show(turn);
    return view;
  }

  /** Streams an answer into `view`. Gives the error, if the server did not keep the question. */
  answer(view, path, body) {
    const request = { view, controller: new AbortController() };
    this.#live = request;
    this.#openRequests += 1;
    this.#lastRequest = this.#lastRequest.then(() => this.#follow(request, path, body));
    return this.#lastRequest;
  }

  /** Before `start` it only looks stopped: to hang up then would lose the conversation's id. */
  stop() {
    const request = this.#live;
    if (!request) return;
    this.#live = null;
    request.view.stop();
    if (request.view.id) request.controller.abort();
  }

  async #follow(request, path, body) {
    const { view, controller } = request;
    try {
      await this.#awaitTurnBefore(view);
      for await (const [name, data] of events(path, { ...body, conversation_id: this.id }, controller.signal)) {
        if (name === "start") this.#enter(view, data.id, data.conversation_id);
        if (this.#live !== request) break;
        this.#host.changing(() => this.#show(view, name, data));
      }
    } catch (error) {
      if (!controller.signal.aborted) return this.#fail(view, error);
    } finally {
      controller.abort();
      if (this.#live === request) this.#live = null;
      this.#openRequests -= 1;
      if (view.id) this.refreshQuietly();
    }
  }

  /** A stopped answer is history only once the server has saved its words. */
  async #awaitTurnBefore(view) {
    const before = this.#views[this.#views.indexOf(view) - 1];
    for (let polls = 0; before?.isPending && polls < MOST_POLLS_BEFORE_ASKING; polls += 1) {
      await pause();
      await this.refreshQuietly();
    }
  }

  #show(view, name, data) {
    // The message may have been the yes or no to an offer.
    if (name === "start" && this.node.querySelector(".offer")) this.refreshQuietly();
    if (name === "progress") view.showProgress(data.message);
    if (name === "delta") view.addText(data.text);
    if (name === "done") {
      view.show({ ...data, status: "answered" });
      this.#host.announce(data);
    }
  }

  #fail(view, error) {
    if (error.answerId) this.#enter(view, error.answerId, error.conversationId);
    // It was deleted elsewhere, so the next try starts another.
    if (error.field === "conversation_id") this.id = null;
    view.isPending = false;
    this.#host.changing(() => view.fail(error));
    return view.id ? null : error;
  }

  #enter(view, answerId, conversationId) {
    view.id = answerId;
    this.id = conversationId;
    this.#host.entered(view);
  }
}
