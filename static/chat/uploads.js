import { call, list } from "./api.js";
import { origin } from "./document-card.js";
import { byId, clearProblems, element, openDialog, showProblem } from "./dom.js";

let uploaded;
// One file at a time, so that one question is on screen at a time.
let queue = Promise.resolve();

/** `afterEach()` is called whenever the vault may have changed. */
export function setUpUploads(afterEach) {
  uploaded = afterEach;
  byId("files").onchange = ({ target }) => upload([...target.files]).finally(() => (target.value = ""));
  addEventListener("dragover", (event) => markDragging(event, true));
  addEventListener("dragleave", (event) => markDragging(event, false));
  addEventListener("drop", (event) => markDragging(event, false) && upload([...event.dataTransfer.files]));
}

export function chooseReplacement({ id }) {
  const picker = element("input", { type: "file", onchange: () => upload([...picker.files], id) });
  picker.click();
}

function markDragging(event, isDragging) {
  if (!event.dataTransfer.types.includes("Files")) return false;
  event.preventDefault();
  document.body.classList.toggle("dragging", isDragging);
  return true;
}

function upload(files, replacing) {
  return (queue = queue.then(() => uploadAll(files, replacing)));
}

async function uploadAll(files, replacing) {
  const [problems, notes] = [[], []];
  clearProblems();
  for (const file of files) {
    byId("vault-note").textContent = `Uploading ${file.name}…`;
    try {
      const note = await uploadOne(file, replacing);
      if (note) notes.push(`${file.name}: ${note}`);
    } catch (error) {
      problems.push({ message: `${file.name}: ${error.message}`, link: error.link });
    }
    await uploaded();
  }
  byId("vault-note").textContent = notes.join(" ");
  const message = problems.map((each) => each.message).join("\n");
  if (message) showProblem({ message, link: problems.at(-1).link }, byId("vault"));
}

/** Gives a note if no card will change to show what came of it. */
async function uploadOne(file, replacing) {
  const form = new FormData();
  form.append("file", file);
  const namesakes = replacing ? [] : (await list(`documents?${new URLSearchParams({ file_name: file.name })}`)).results;
  const choice = namesakes.length ? await askWhatToDo(file, namesakes) : { replacing };
  if (!choice) return null;
  if (choice.replacing) {
    const { status, title } = await call("PUT", `documents/${choice.replacing}`, form);
    return status === "ready" && `“${title}” has this content already.`;
  }
  const { id, warnings } = await call("POST", "documents", form);
  return namesakes.some((each) => each.id === id) && warnings.at(-1);
}

/** Gives `{replacing}`, which is empty to keep both, or null to upload nothing. */
function askWhatToDo(file, namesakes) {
  const [dialog, form] = [byId("replacement"), byId("replacement-form")];
  const option = (held, at) => {
    const radio = element("input", { type: "radio", name: "held", value: held.id, checked: at === 0 });
    return element("label", {}, radio, element("div", {}, element("strong", {}, held.title), origin(held)));
  };
  byId("replacement-title").textContent = `Replace ${file.name}?`;
  byId("namesakes").replaceChildren(...namesakes.map(option));
  dialog.returnValue = "";
  openDialog("replacement");
  return new Promise((resolve) => {
    dialog.onclose = () => {
      const choices = { replace: { replacing: form.elements.held.value }, keep: {} };
      resolve(choices[dialog.returnValue] ?? null);
    };
  });
}
