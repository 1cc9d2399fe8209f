// The editor's live preview, its "Generate a draft" button, and the look at what saving would
// change; and, on every page, requests that fail or are sent twice. The rest is plain forms and htmx.

const PREVIEW_DELAY_MS = 200;
const DOUBLE_CLICK_MS = 2000;
const SIGNED_OUT = "Your session has ended, so nothing was done. Reload the page to sign in again.";
const CANNOT_SAVE = "This page's session has ended, so it cannot save. Copy what you typed, and then reload it.";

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
    const response = await post(preview.dataset.url, { text }).catch(() => null);
    // The server has escaped any markup. A redirect means that the session ended.
    const isDrawn = response?.ok && !response.redirected;
    const html = isDrawn ? await response.text() : '<p class="faint">The preview could not be loaded.</p>';
    if (text === source.value) preview.innerHTML = html;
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
    const response = await post(button.dataset.url, { question });
    const reply = response.redirected ? { error: { message: SIGNED_OUT } } : await response.json();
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
    if (response.redirected || response.status === 403) return { html: `<p>${CANNOT_SAVE}</p>`, canSave: false };
    // The server has escaped any markup.
    if (response.ok) return { html: await response.text(), canSave: true };
  } catch {
    // Said below, as for an error page.
  }
  return { html: "<p>The changes could not be checked. You can still save.</p>", canSave: true };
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
    const changes = await fetchChanges(dialog.dataset.url, form, signal);
    if (signal.aborted) return;
    if (!changes) return dialog.close("save");
    content.innerHTML = changes.html;
    save.disabled = !changes.canSave;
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
  const file = form.querySelector("[type=file]");
  const clearResult = () => document.getElementById(form.dataset.clears).replaceChildren();
  const startOver = () => {
    htmx.trigger(form, "htmx:abort");
    clearResult();
    clearProblem(form);
  };
  // A browser neither sends a file that changed after it was chosen, nor reports the same name as
  // a new choice.
  const forgetFile = () => (file.value = "");
  form.addEventListener("change", startOver, { capture: true });
  form.addEventListener("htmx:beforeSend", clearResult);
  form.addEventListener("htmx:sendError", forgetFile);
  for (const choosing of ["click", "drop"]) {
    file.addEventListener(choosing, () => {
      forgetFile();
      startOver();
    });
  }
}

// The theme's own listener throws on a file input that the theme did not draw.
function hideFilesFromTheme(form) {
  form.addEventListener("change", (event) => event.stopPropagation(), { capture: true });
}

// By the element whose request failed.
const problems = new WeakMap();

function clearProblem(source) {
  problems.get(source)?.remove();
}

function showProblem({ elt, target }, text) {
  clearProblem(elt);
  const problem = Object.assign(document.createElement("p"), { className: "panel bad", textContent: text });
  problem.setAttribute("role", "alert");
  problems.set(elt, problem);
  if (elt.dataset.clears) target.replaceChildren(problem);
  else target.before(problem);
}

// htmx would draw the sign-in page in place of the result, and says nothing of an error.
function checkReply({ detail }) {
  const request = { elt: detail.requestConfig.elt, target: detail.target };
  const { status, responseURL } = detail.xhr;
  clearProblem(request.elt);
  if (new URL(responseURL).pathname.endsWith("/login/")) {
    detail.shouldSwap = false;
    showProblem(request, SIGNED_OUT);
  } else if (status === 413) {
    showProblem(request, "That is more than the server takes, so nothing was done.");
  } else if (status >= 400) {
    showProblem(request, `The request failed (error ${status}). Reload the page and try again.`);
  }
}

function reportLostRequest({ detail }) {
  const advice = detail.elt.dataset.clears ? "Choose the file again, in case it has changed." : "Try again.";
  showProblem(detail, `The request failed: no answer came from the server. ${advice}`);
}

// The second press of a double click would be refused as a repeat of the first.
function ignoreDoubleSubmits() {
  let last = {};
  const sent = ({ target, submitter }) => JSON.stringify([...new FormData(target, submitter)]);
  const ignoreRepeat = (event) => {
    const isRepeat = last.submitter === event.submitter && last.values === sent(event);
    if (!isRepeat || event.timeStamp - last.at > DOUBLE_CLICK_MS) return;
    event.preventDefault();
    event.stopPropagation();
  };
  window.addEventListener("submit", ignoreRepeat, { capture: true });
  window.addEventListener("submit", (event) => {
    if (event.defaultPrevented || event.target.getAttribute("method") !== "post") return;
    last = { submitter: event.submitter, values: sent(event), at: event.timeStamp };
  });
}

// If the next page has come meanwhile, the second press lands on another item's button.
function ignoreSecondClick(event) {
  if (event.detail > 1 && event.target.closest?.("button, input")?.type === "submit") event.preventDefault();
}

// After Back, a browser puts the text typed earlier into a fresh page, of a revision that nobody saw.
function keepRevisionOfRestoredText() {
  const basedOn = document.getElementById("id_based_on");
  if (!basedOn) return;
  const differs = (field) => (field.type === "checkbox" ? field.checked !== field.defaultChecked : field.value !== field.defaultValue);
  if (history.state?.basedOn && [...basedOn.form.querySelectorAll("input, textarea")].some(differs)) {
    basedOn.value = history.state.basedOn;
  }
  history.replaceState({ ...history.state, basedOn: basedOn.value }, "");
}

// The list of cited passages takes the place of the button that was pressed.
function settleSources({ detail }) {
  if (detail.target.id !== "cited-list") return;
  if (!document.querySelector("#cited-list [role=alert]")) document.getElementById("cited-found")?.replaceChildren();
  document.querySelector("#sources [name=words]")?.focus();
  // So that the theme warns of leaving with the change unsaved.
  document.querySelector("#id_answer, #id_answer_text").dispatchEvent(new Event("input", { bubbles: true }));
}

ignoreDoubleSubmits();
window.addEventListener("click", ignoreSecondClick, { capture: true });
window.addEventListener("pageshow", keepRevisionOfRestoredText);
document.addEventListener("htmx:afterSettle", settleSources);
document.addEventListener("htmx:beforeSwap", checkReply);
document.addEventListener("htmx:sendError", reportLostRequest);
document.addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll("[data-before-saving]").forEach(showChangesBeforeSaving);
  document.querySelectorAll("form:has(.entry-box[type=file])").forEach(hideFilesFromTheme);
  document.querySelectorAll("[data-clears]").forEach(clearResultOnChange);
  document.querySelectorAll("[data-preview-of]").forEach(watchPreview);
  for (const button of document.querySelectorAll("[data-draft-into]")) {
    button.addEventListener("click", () => generateDraft(button));
  }
});
