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
  const parts = node.data.split(MARKER).map((part) => {
    const cited = citations.find(({ number }) => part === `[${number}]`);
    return cited ? marker(cited) : part;
  });
  node.replaceWith(...parts);
}
