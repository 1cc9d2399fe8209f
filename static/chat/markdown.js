import { marker } from "./passage.js";
import markdownIt from "./vendor/markdown-it.js";

// Raw HTML stays text, and images are off: loading one would tell its host what was asked.
const markdown = markdownIt({ html: false, breaks: true }).disable(["image", "reference"]);
const MARKER = /(\[\d+\])/;

export function renderMarkdown(node, text, citations = []) {
  node.innerHTML = markdown.render(text);
  for (const link of node.querySelectorAll("a")) {
    Object.assign(link, { target: "_blank", rel: "noopener noreferrer" });
  }
  if (citations.length) textNodes(node).forEach((part) => linkMarkers(part, citations));
}

function textNodes(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const found = [];
  while (walker.nextNode()) found.push(walker.currentNode);
  return found.filter((node) => !node.parentElement.closest("code, a"));
}

function linkMarkers(node, citations) {
  const parts = node.data.split(MARKER);
  const linked = parts.map((part, at) => {
    const cited = citations.find(({ number }) => part === `[${number}]`);
    return cited && !isOtherBracket(parts, at, citations) ? marker(cited) : part;
  });
  node.replaceWith(...linked);
}

/** An index such as disks[1], or a bracket that a source has after the same word. */
function isOtherBracket(parts, at, citations) {
  const word = parts.slice(0, at).join("").match(/\S* ?$/)[0];
  if (/\w$/.test(word) && /^ \w/.test(parts[at + 1])) return true;
  return word.trim() !== "" && citations.some(({ excerpt }) => excerpt.includes(word + parts[at]));
}
