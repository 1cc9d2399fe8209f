import { call, list } from "./api.js";
import { card } from "./document-card.js";
import { byId, element, reporting, wordsOf } from "./dom.js";
import { refreshThread } from "./thread.js";
import { chooseReplacement, setUpUploads } from "./uploads.js";

const POLL_MILLISECONDS = 1000;
const RETRY_MILLISECONDS = 3000;
const MOST_TOPICS = 12;
const ACTIONS = {
  replace: chooseReplacement,
  remove: ({ id, title }) => confirm(`Delete “${title}”?`) && call("DELETE", `documents/${id}`).then(refreshVault),
  retry: ({ id }) => call("POST", `documents/${id}/retry`).then(refreshVault),
};

let pages = 1;
let poll;
let readings = 0;
let shown = "";

export function setUpVault() {
  setUpUploads(refreshVault);
  byId("more-documents").onclick = reporting(() => {
    pages += 1;
    return refreshVault();
  });
  return refreshVault();
}

/** It never fails: it says that the list is out of date, and tries again. */
export async function refreshVault() {
  const mine = ++readings;
  clearTimeout(poll);
  try {
    const lists = await Promise.all([list("documents", pages), list("inventory", pages), list("clusters")]);
    if (mine === readings) update(lists);
  } catch (error) {
    if (mine !== readings) return;
    byId("vault-outdated").replaceChildren("This list may be out of date. ", ...wordsOf(error));
    if (!error.isRefusal) poll = setTimeout(refreshVault, RETRY_MILLISECONDS);
  }
}

function update(lists) {
  const isBusy = lists[0].results.some(({ status }) => status === "pending" || status === "processing");
  // The lists are separate requests, so look once more after any change.
  const hasChanged = shown !== JSON.stringify(lists);
  // The open conversation may quote or offer what has changed.
  if (hasChanged && shown) refreshThread();
  if (hasChanged) render(...lists);
  shown = JSON.stringify(lists);
  byId("vault-outdated").replaceChildren();
  if (isBusy || hasChanged) poll = setTimeout(refreshVault, POLL_MILLISECONDS);
}

function render(documents, inventory, clusters) {
  const tags = new Map(inventory.results.map((row) => [row.document_id, row.tags]));
  const topic = ({ name, document_count }) => element("li", { title: name }, `${document_count} · ${name}`);
  byId("topics").replaceChildren(...clusters.results.slice(0, MOST_TOPICS).map(topic));
  byId("documents").replaceChildren(...documents.results.map((row) => card(row, tags.get(row.id), ACTIONS)));
  byId("no-documents").hidden = documents.results.length > 0;
  byId("more-documents").hidden = !documents.hasMore;
}
