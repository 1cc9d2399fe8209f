import { byId } from "./dom.js";

// What is in the composer lasts as long as the tab, through a reload or a new sign-in.
let key;

/** `owner` keeps one user's or site's draft from another. */
export function setUpDraft(owner) {
  key = `depthaware:${owner}:draft`;
  const { question, mode } = byId("composer").elements;
  const kept = withStorage((storage) => JSON.parse(storage.getItem(key)));
  const usual = mode.value;
  question.value ||= kept?.text ?? "";
  mode.value = kept?.mode ?? usual;
  // A site may have withdrawn that mode since.
  mode.value ||= usual;
  byId("composer").addEventListener("input", save);
}

export function clearDraft() {
  byId("question").value = "";
  save();
}

/** For a question that the server did not take. It goes before whatever was typed since. */
export function giveBack(text) {
  const box = byId("question");
  if (!box.value.includes(text)) box.value = [text, box.value].filter(Boolean).join("\n\n");
  save();
}

/** The question is on its way after all. */
export function takeBack(text) {
  if (byId("question").value === text) clearDraft();
}

function save() {
  const { question, mode } = byId("composer").elements;
  withStorage((storage) => storage.setItem(key, JSON.stringify({ text: question.value, mode: mode.value })));
}

/** A browser may block storage, and then the draft lasts as long as the page. */
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}
