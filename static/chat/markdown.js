import { element } from "./dom.js";
import { marker } from "./passage.js";
import markdownIt from "./vendor/markdown-it.js";

// Raw HTML stays text, and images are off: loading one would tell its host what was asked.
const markdown = markdownIt({ html: false, breaks: true }).disable(["image", "reference"]);
const MARKER = /(\[\d+\])/;

export function renderMarkdown(node, text, citations = []) {
  node.replaceChildren();
  build(node, markdown.parse(text, {}));
  node.normalize();
  for (const link of node.querySelectorAll("a")) {
    Object.assign(link, { target: "_blank", rel: "noopener noreferrer" });
  }
  if (citations.length) textNodes(node).forEach((part) => linkMarkers(part, citations));
}

/** No HTML is ever parsed, so this works on a page that requires Trusted Types. */
function build(root, tokens) {
  let parent = root;
  for (const token of tokens.filter(({ hidden }) => !hidden)) {
    if (token.type === "inline") build(parent, token.children);
    else if (token.nesting < 0) parent = parent.parentNode;
    else if (token.nesting > 0) parent = parent.appendChild(nodeOf(token));
    else parent.append(nodeOf(token));
  }
}

function nodeOf({ tag, block, content, attrs }) {
  if (!tag) return content;
  const node = element(tag, {}, content);
  for (const [name, value] of attrs ?? []) {
    if (name === "style") node.style.cssText = value;
    else node.setAttribute(name, value);
  }
  return tag === "code" && block ? element("pre", {}, node) : node;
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
