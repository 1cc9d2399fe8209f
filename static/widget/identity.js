import { ApiError } from "../chat/api.js";

const SIGNED_OUT = "Your sign-in has expired. Reload the page to go on.";

/** Who is asking: a user whose token the page passes, or else a visitor, whose own is in the page's storage. */
export class Identity {
  #widget;
  #fetched = null;
  // For a browser that blocks storage. It lasts as long as the page.
  #unsaved = new Map();

  constructor(widget) {
    this.#widget = widget;
  }

  get isVisitor() {
    return !this.#userToken;
  }

  get conversation() {
    return this.#read(this.#conversationName);
  }

  set conversation(id) {
    this.#write(this.#conversationName, id);
  }

  /** Asks the page's own server for its user's token. Any refusal means that nobody is signed in. */
  async refresh() {
    const { tokenUrl } = this.#widget.script.dataset;
    if (!tokenUrl) return;
    const reply = await fetch(tokenUrl, { cache: "no-store" }).then((it) => it.ok && it.json()).catch(() => null);
    this.#fetched = reply?.token ?? null;
  }

  /** Like `fetch`, for one of the site's routes. */
  async send(path, options) {
    const response = await this.#fetch(path, options);
    if (response.status !== 401) return response;
    return this.isVisitor ? this.#startAnew(path, options, response) : this.#signInAgain(path, options);
  }

  #startAnew(path, options, refusal) {
    this.#write("token", null);
    this.conversation = null;
    if (path !== "ask") return refusal;
    return this.#fetch(path, { ...options, body: JSON.stringify({ ...JSON.parse(options.body), conversation_id: null }) });
  }

  /** Never as a visitor, since the user was not told that staff may read the question. */
  async #signInAgain(path, options) {
    const expired = this.#fetched;
    await this.refresh();
    this.#fetched ??= expired;
    const response = await this.#fetch(path, options);
    if (response.status === 401) throw new ApiError({ message: SIGNED_OUT, isRefusal: true });
    return response;
  }

  async #fetch(path, options) {
    const token = this.#userToken || this.#read("token");
    const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
    const privacy = { credentials: "omit", referrerPolicy: "origin" };
    const response = await fetch(`${this.#widget.api}/${path}`, { ...options, ...privacy, headers });
    const granted = response.headers.get("X-Visitor-Token");
    if (granted) this.#write("token", granted);
    return response;
  }

  get #userToken() {
    return this.#widget.script.dataset.token || this.#fetched;
  }

  get #conversationName() {
    return this.isVisitor ? "conversation" : "user-conversation";
  }

  #key(name) {
    return `depthaware:${this.#widget.script.dataset.site}:${name}`;
  }

  #read(name) {
    return this.#unsaved.get(name) ?? this.#widget.attempt(() => localStorage.getItem(this.#key(name)));
  }

  #write(name, value) {
    try {
      this.#unsaved.delete(name);
      if (value) localStorage.setItem(this.#key(name), value);
      else localStorage.removeItem(this.#key(name));
    } catch {
      if (value) this.#unsaved.set(name, value);
    }
  }
}
