export class ApiError extends Error {
  constructor(error) {
    // The user sees no field of that name.
    super(error.message.replace(`${error.field}: `, ""));
    this.conversationId = error.conversation_id;
    this.answerId = error.answer_id;
    this.field = error.field;
    // [label, address] of the way out, when no second try can help.
    this.link = error.link;
    this.isRefusal = error.isRefusal || error.status === 400 || error.status === 413;
    this.isLimit = error.status === 429;
    this.isGone = error.status === 401 || error.status === 404;
  }
}

let transport;

/** `chosen(path, options)` is like `fetch`. It knows where the API is, and who is asking. */
export function setTransport(chosen) {
  transport = chosen;
}

export async function send(method, path, body, signal) {
  const headers = {};
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const response = await transport(path, { method, headers, body, signal }).catch((error) => {
    throw signal?.aborted || error instanceof ApiError ? error : new ApiError({ message: "The server cannot be reached." });
  });
  if (!response.ok) {
    const failure = await response.json().catch(() => null);
    const { status } = response;
    throw new ApiError({ message: `The server answered ${status}.`, status, ...failure?.error });
  }
  return response;
}

export async function call(method, path, body) {
  const response = await send(method, path, body);
  return response.status === 204 ? null : response.json();
}

/** The first `pages` pages of a list. */
export async function list(path, pages = 1) {
  const results = [];
  let next = path;
  do {
    const page = await call("GET", next);
    results.push(...page.results);
    next = page.next && path.split("?")[0] + new URL(page.next).search;
  } while (next && --pages > 0);
  return { results, hasMore: Boolean(next) };
}

/** Yields [name, data] for each server-sent event, up to and including `done`. */
export async function* events(path, body, signal) {
  const response = await send("POST", path, { ...body, stream: true }, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let buffer = "";
  // A broken connection ends it too, and is reported below in plainer words.
  const next = () => reader.read().catch(() => ({ done: true }));
  for (let read = await next(); !read.done; read = await next()) {
    const frames = (buffer + read.value).split("\n\n");
    buffer = frames.pop();
    for (const frame of frames) {
      const [, name, data] = frame.match(/^event: (\w+)\ndata: (.*)$/) ?? [];
      if (name === "error") throw new ApiError(JSON.parse(data).error);
      if (name) yield [name, JSON.parse(data)];
      if (name === "done") return;
    }
  }
  throw new ApiError({ message: "The connection dropped before the answer was complete." });
}
