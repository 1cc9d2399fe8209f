import { call } from "./api.js";
import { byId, element } from "./dom.js";

const CONTEXT_CHARACTERS = 1500;

/** Shows a cited excerpt, marked in its place in the document when it is still there. */
export async function openPassage({ document_id, title, page, excerpt, deleted }) {
  const current = deleted ? null : await call("GET", `documents/${document_id}/text`).catch(() => null);
  const place = current && locate(current.text, excerpt);
  const mark = element("mark", {}, place ? current.text.slice(...place) : excerpt);
  byId("passage-title").textContent = page ? `${title}, page ${page}` : title;
  byId("passage-note").textContent = current ? (place ? "" : "As it was cited.") : "This document is no longer in your vault.";
  byId("passage-text").replaceChildren(...(place ? surround(current.text, place, mark) : [mark]));
  byId("passage").showModal();
  mark.scrollIntoView({ block: "center" });
}

function locate(text, excerpt) {
  const words = excerpt.replaceAll("…", " ").trim().split(/\s+/);
  const pattern = words.map((word) => word.replace(/[.*+?^${}()|[\]\\]/g, "\\$&")).join("\\s+");
  const match = new RegExp(pattern).exec(text);
  return match && [match.index, match.index + match[0].length];
}

function surround(text, [start, end], mark) {
  const [from, to] = [Math.max(0, start - CONTEXT_CHARACTERS), end + CONTEXT_CHARACTERS];
  const before = (from > 0 ? "…" : "") + text.slice(from, start);
  return [before, mark, text.slice(end, to) + (to < text.length ? "…" : "")];
}
