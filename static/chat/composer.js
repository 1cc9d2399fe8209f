import { byId } from "./dom.js";
import { ask, stop } from "./thread.js";

export function setUpComposer() {
  const [composer, question] = [byId("composer"), byId("question")];
  composer.onsubmit = (event) => {
    event.preventDefault();
    if (question.value.trim() && ask(question.value.trim())) question.value = "";
  };
  question.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    composer.requestSubmit();
  };
  byId("stop").onclick = stop;
  for (const starter of byId("welcome").querySelectorAll("button")) {
    starter.onclick = () => ask(starter.textContent);
  }
}
