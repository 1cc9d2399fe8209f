import { call, list } from "./api.js";
import { button, byId, element, removeButton, showProblem } from "./dom.js";
import { openDocument } from "./passage.js";

const POLL_MILLISECONDS = 1000;
const MOST_TOPICS = 12;
const TITLE = { className: "title" };

let pages = 1;
let poll;
let shown = "";

export function setUpVault() {
  byId("files").onchange = ({ target }) => upload([...target.files]).finally(() => (target.value = ""));
  byId("more-documents").onclick = () => {
    pages += 1;
    return refresh();
  };
  addEventListener("dragover", (event) => markDragging(event, true));
  addEventListener("dragleave", (event) => markDragging(event, false));
  addEventListener("drop", (event) => markDragging(event, false) && upload([...event.dataTransfer.files]));
  return refresh();
}

function markDragging(event, isDragging) {
  if (!event.dataTransfer.types.includes("Files")) return false;
  event.preventDefault();
  document.body.classList.toggle("dragging", isDragging);
  return true;
}

async function upload(files) {
  const problems = [];
  for (const file of files) {
    const form = new FormData();
    form.append("file", file);
    await call("POST", "documents", form).catch((error) => problems.push(`${file.name}: ${error.message}`));
    showProblem(problems.join("\n"), "vault-problem");
    await refresh();
  }
}

async function refresh() {
  const lists = await Promise.all([list("documents", pages), list("inventory", pages), list("clusters")]);
  const isBusy = lists[0].results.some(({ status }) => status === "pending" || status === "processing");
  // The lists are separate requests, so look once more after any change.
  const hasChanged = shown !== JSON.stringify(lists);
  shown = JSON.stringify(lists);
  if (hasChanged) render(...lists);
  clearTimeout(poll);
  if (isBusy || hasChanged) poll = setTimeout(refresh, POLL_MILLISECONDS);
}

function render(documents, inventory, clusters) {
  const tags = new Map(inventory.results.map((row) => [row.document_id, row.tags]));
  const topic = ({ name, document_count }) => element("li", { title: name }, `${document_count} · ${name}`);
  byId("topics").replaceChildren(...clusters.results.slice(0, MOST_TOPICS).map(topic));
  byId("documents").replaceChildren(...documents.results.map((row) => card(row, tags.get(row.id))));
  byId("no-documents").hidden = documents.results.length > 0;
  byId("more-documents").hidden = !documents.hasMore;
}

function card({ id, title, status, error, warnings }, tags) {
  const remove = () => confirm(`Delete “${title}”?`) && call("DELETE", `documents/${id}`).then(refresh);
  const retry = () => call("POST", `documents/${id}/retry`).then(refresh);
  const heading = [
    status === "ready" ? button(title, () => openDocument({ id, title }), TITLE) : element("span", TITLE, title),
    element("span", { className: `status ${status}` }, status),
    removeButton(`document ${title}`, remove),
  ];
  return element(
    "li",
    {},
    element("div", { className: "row" }, ...heading),
    tags && element("p", { className: "muted" }, tags.slice(0, 4).join(", ")),
    ...warnings.map((text) => element("p", { className: "muted" }, text)),
    error && element("p", { className: "error" }, error, " ", button("Retry", retry, { className: "quiet" })),
  );
}
