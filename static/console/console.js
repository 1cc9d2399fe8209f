// The editor's live preview, its "Generate a draft" button, and the look at what saving would
// change. The rest is plain forms and htmx.

const PREVIEW_DELAY_MS = 200;

function post(url, values) {
  const csrfmiddlewaretoken = document.querySelector("[name=csrfmiddlewaretoken]").value;
  return fetch(url, { method: "POST", body: new URLSearchParams({ ...values, csrfmiddlewaretoken }) });
}

function watchPreview(preview) {
  const source = document.getElementById(preview.dataset.previewOf);
  if (!source) return;
  let timer;
  const refresh = async () => {
    const text = source.value;
    const response = await post(preview.dataset.url, { text });
    const html = await response.text();
    // The server has escaped any markup. A redirect means that the session ended.
    if (response.ok && !response.redirected && text === source.value) preview.innerHTML = html;
  };
  source.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(refresh, PREVIEW_DELAY_MS);
  });
  refresh();
}

async function generateDraft(button) {
  const answer = document.getElementById(button.dataset.draftInto);
  const status = button.nextElementSibling;
  if (answer.value.trim() && !confirm("Replace the answer with a generated draft?")) return;
  button.disabled = true;
  status.textContent = "Writing…";
  try {
    const question = document.getElementById(button.dataset.question).value;
    const reply = await (await post(button.dataset.url, { question })).json();
    status.textContent = reply.error?.message ?? "A model wrote this. Check it before you save.";
    if (reply.answer) {
      answer.value = reply.answer;
      answer.dispatchEvent(new Event("input", { bubbles: true }));
    }
  } catch {
    status.textContent = "The server did not answer. Try again.";
  }
  button.disabled = false;
}

// Null if there is nothing to show.
async function fetchChanges(url, form, signal) {
  try {
    const response = await fetch(url, { method: "POST", body: new FormData(form), signal });
    if (response.status === 204) return null;
    // The server has escaped any markup.
    if (response.ok && !response.redirected) return await response.text();
  } catch {
    // Said below, as for an error page.
  }
  return "<p>The changes could not be checked. You can still save.</p>";
}

function showChangesBeforeSaving(dialog) {
  const form = document.getElementById(dialog.dataset.beforeSaving);
  const content = dialog.querySelector("[data-content]");
  const save = dialog.querySelector("[value=save]");
  let submitter, request;
  let isConfirmed = false;
  const intercept = async (event) => {
    if (event.target !== form || isConfirmed) return;
    event.preventDefault();
    // The theme would stop warning of unsaved edits, though the curator may yet go back to them.
    event.stopPropagation();
    submitter = event.submitter;
    const { signal } = (request = new AbortController());
    content.textContent = "Checking what would change…";
    save.disabled = true;
    dialog.returnValue = "";
    dialog.showModal();
    const html = await fetchChanges(dialog.dataset.url, form, signal);
    if (signal.aborted) return;
    if (html === null) return dialog.close("save");
    content.innerHTML = html;
    save.disabled = false;
  };
  document.addEventListener("submit", intercept, { capture: true });
  dialog.addEventListener("close", () => {
    request.abort();
    isConfirmed = dialog.returnValue === "save";
    if (isConfirmed) form.requestSubmit(submitter);
    isConfirmed = false;
  });
}

// A preview holds the Import button, and speaks only for the file and options that it was made of.
function clearResultOnChange(form) {
  const clear = (event) => {
    // The theme's own listener throws on a file input that the theme did not draw.
    event.stopPropagation();
    htmx.trigger(form, "htmx:abort");
    document.getElementById(form.dataset.clears).replaceChildren();
  };
  form.addEventListener("change", clear, { capture: true });
}

// The list of cited passages takes the place of the button that was pressed.
function settleSources({ detail }) {
  if (detail.target.id !== "cited-list") return;
  if (!document.querySelector("#cited-list [role=alert]")) document.getElementById("cited-found")?.replaceChildren();
  document.querySelector("#sources [name=words]")?.focus();
  // So that the theme warns of leaving with the change unsaved.
  document.querySelector("#id_answer, #id_answer_text").dispatchEvent(new Event("input", { bubbles: true }));
}

document.addEventListener("htmx:afterSettle", settleSources);
document.addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll("[data-before-saving]").forEach(showChangesBeforeSaving);
  document.querySelectorAll("[data-clears]").forEach(clearResultOnChange);
  document.querySelectorAll("[data-preview-of]").forEach(watchPreview);
  for (const button of document.querySelectorAll("[data-draft-into]")) {
    button.addEventListener("click", () => generateDraft(button));
  }
});
