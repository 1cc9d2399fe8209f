// The editor's live preview and its "Generate a draft" button. The rest is plain forms and htmx.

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

document.addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll("[data-preview-of]").forEach(watchPreview);
  for (const button of document.querySelectorAll("[data-draft-into]")) {
    button.addEventListener("click", () => generateDraft(button));
  }
});
