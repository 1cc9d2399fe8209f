import { byId } from "./dom.js";

// What was typed and not yet stored lasts as long as the tab, through a reload or a new sign-in.
let key;
let profile;
// Questions that have left the box and that the server has yet to take, by their views.
const unsent = new Map();

/** `owner` keeps one user's or site's draft from another. */
export function setUpDraft(owner) {
  key = `depthaware:${owner}:draft`;
  const { question, mode } = byId("composer").elements;
  const kept = withStorage((storage) => JSON.parse(storage.getItem(key)));
  const usual = mode.value;
  question.value ||= kept?.text ?? "";
  profile = kept?.profile;
  mode.value = kept?.mode ?? usual;
  // A site may have withdrawn that mode since.
  mode.value ||= usual;
  kept?.unsent?.toReversed().forEach(giveBack);
  byId("composer").addEventListener("input", save);
}

export function clearDraft() {
  byId("question").value = "";
  save();
}

export function forgetAllDrafts() {
  unsent.clear();
  profile = undefined;
  clearDraft();
}

export const unsavedProfile = () => profile;

/** With no text, there is no unsaved edit. */
export function keepUnsavedProfile(text) {
  profile = text;
  save();
}

/** Until it is released, a reload puts it back in the box. */
export function hold(view, text) {
  unsent.set(view, text);
  save();
}

export function release(view) {
  if (unsent.delete(view)) save();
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
  const kept = { text: question.value, mode: mode.value, unsent: [...unsent.values()], profile };
  withStorage((storage) => storage.setItem(key, JSON.stringify(kept)));
}

/** A browser may block storage, and then the draft lasts as long as the page. */
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}
