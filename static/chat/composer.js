import { byId, showProblem } from "./dom.js";
import { clearDraft, setUpDraft } from "./draft.js";
import { ask, stop } from "./thread.js";

/** `longest` is the most characters that a question may have. */
export function setUpComposer({ owner, longest }) {
  const [composer, question] = [byId("composer"), byId("question")];
  setUpDraft(owner);
  composer.onsubmit = (event) => {
    event.preventDefault();
    const text = question.value.trim();
    const { length } = [...text];
    if (length > longest) showProblem(tooLong(length, longest));
    else if (text && ask(text)) clearDraft();
  };
  question.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    composer.requestSubmit();
  };
  // Each takes the other's place, so a double click would press both.
  byId("send").onclick = (event) => {
    if (event.detail > 1) event.preventDefault();
  };
  byId("stop").onclick = ({ detail }) => detail > 1 || stop();
  for (const starter of byId("welcome").querySelectorAll("button")) {
    starter.onclick = () => ask(starter.textContent);
  }
}

function tooLong(...counts) {
  const [length, longest] = counts.map((count) => count.toLocaleString("en"));
  return { message: `This question has ${length} characters, and the limit is ${longest}.` };
}
