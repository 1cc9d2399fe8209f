// A library's page: choosing a replacement, confirming a deletion, and refusing too large a form.

const library = document.getElementById("library");
const replacement = document.getElementById("replacement");

// The server refuses such a form whole, before it can say which page it came from.
function sizeProblem(input) {
  const bytes = [...input.files].reduce((sum, file) => sum + file.size, 0);
  if (bytes < Number(library.dataset.largestBytes)) return "";
  return `One upload takes at most ${library.dataset.largestMb} MB.`;
}

function checkFiles(event) {
  const input = event.target;
  if (input.type !== "file") return;
  // The theme's own listener throws on a file input that the theme did not draw.
  event.stopPropagation();
  const problem = sizeProblem(input);
  if (input.form !== replacement) {
    input.setCustomValidity(problem);
    input.reportValidity();
  } else if (problem) {
    alert(problem);
  } else if (input.files.length) {
    replacement.submit();
  }
}

library.addEventListener("change", checkFiles, { capture: true });
library.addEventListener("click", (event) => {
  const { replace, confirm: question } = event.target.dataset;
  if (question && !confirm(question)) event.preventDefault();
  if (replace) {
    replacement.reset();
    replacement.action = replace;
    replacement.elements.file.click();
  }
});
