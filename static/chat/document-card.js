import { button, element, tool } from "./dom.js";
import { openDocument } from "./passage.js";

const TITLE = { className: "title", dir: "auto" };
const MOST_TAGS = 4;
const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

const note = (text) => element("p", { className: "muted" }, text);

/** `actions` has `replace`, `remove` and `retry`, and each takes the document. */
export function card(held, tags, actions) {
  const { title, status, error, progress } = held;
  const heading = [
    status === "ready" ? button(title, () => openDocument(held), TITLE) : element("span", TITLE, title),
    element("span", { className: `status ${status}` }, progress ? `${status} ${progress.percent}%` : status),
  ];
  const tools = element(
    "span",
    { className: "tools" },
    tool("Replace", `document ${title}`, () => actions.replace(held)),
    tool("Delete", `document ${title}`, () => actions.remove(held)),
  );
  const retry = button("Retry", () => actions.retry(held), { className: "quiet" });
  return element(
    "li",
    {},
    element("div", { className: "row" }, ...heading),
    tags && note(tags.slice(0, MOST_TAGS).join(", ")),
    ...warningsOf(held).map(note),
    error && element("p", { className: "error" }, error, " ", retry),
    element("div", { className: "row" }, origin(held), tools),
  );
}

/** Its file, and when that came: what tells two documents of one title apart. */
export function origin({ path, created_at, content_changed_at }) {
  const dateTime = content_changed_at ?? created_at;
  const when = element("time", { dateTime }, WHEN.format(new Date(dateTime)));
  return element("p", { className: "origin muted" }, element("span", {}, path), when);
}

/** The API's own warning about a duplicate gives an id, which is of no use to a reader. */
function warningsOf({ warnings, duplicate_of: original }) {
  return warnings.map((text) => (original && text.includes(original.id) ? `This is a duplicate of “${original.title}”.` : text));
}
