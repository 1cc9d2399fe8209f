import { call } from "./api.js";
import { button, byId, element } from "./dom.js";

const CONTEXT_CHARACTERS = 1500;
const LONGEST_PREVIEW = 50_000;
const HEADING = /(?<=^|\n\n)#{1,6} (.+)(?=\n\n|$)/;

export function marker(cited) {
  const look = { className: "marker", ariaLabel: `Source ${cited.number}: ${cited.title}` };
  return button(String(cited.number), () => openPassage(cited), look);
}

export function placeOf({ title, heading, page }, pageWord) {
  return [title, heading].filter(Boolean).join(" › ") + (page ? `, ${pageWord} ${page}` : "");
}

export async function openDocument({ id, title }) {
  const { text } = await call("GET", `documents/${id}/text`);
  const note = text.length > LONGEST_PREVIEW ? "Only the beginning is shown." : "";
  show(title, note, text.slice(0, LONGEST_PREVIEW));
  byId("passage-text").scrollTop = 0;
}

/** Shows a cited excerpt, marked in its place in the document when it is still there. */
async function openPassage(cited) {
  const { document_id, path, library, excerpt, deleted } = cited;
  const current = deleted ? null : await call("GET", `documents/${document_id}/text`).catch(() => null);
  const place = current && locate(current.text, excerpt);
  const mark = element("mark", {}, place ? current.text.slice(...place) : excerpt);
  const gone = library ? `This document is no longer in ${library}.` : "This document has been deleted.";
  const note = deleted ? gone : "As it was when it was cited.";
  const whereabouts = [library, path].filter(Boolean).join(" · ");
  if (place) show(placeOf(cited, "page"), whereabouts, ...surround(current.text, place, mark, library));
  else show(placeOf(cited, "page"), note, mark);
  mark.scrollIntoView({ block: "center" });
}

function show(title, note, ...text) {
  byId("passage-title").textContent = title;
  byId("passage-note").textContent = note;
  byId("passage-text").replaceChildren(...text);
  byId("passage").showModal();
}

function locate(text, excerpt) {
  const words = excerpt.replaceAll("…", " ").trim().split(/\s+/);
  const pattern = words.map((word) => word.replace(/[.*+?^${}()|[\]\\]/g, "\\$&")).join("\\s+");
  const match = new RegExp(pattern).exec(text);
  return match && [match.index, match.index + match[0].length];
}

function surround(text, [start, end], mark, library) {
  const [from, to] = [Math.max(0, start - CONTEXT_CHARACTERS), end + CONTEXT_CHARACTERS];
  const before = (from > 0 ? "…" : "") + text.slice(from, start);
  const after = text.slice(end, to) + (to < text.length ? "…" : "");
  return library ? [...withHeadings(before), mark, ...withHeadings(after)] : [before, mark, after];
}

/** A library's readers never saw its source files, so its Markdown headings are shown as headings. */
function withHeadings(text) {
  return text.split(HEADING).map((part, at) => (at % 2 ? element("strong", {}, part) : part));
}
