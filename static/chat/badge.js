import { element } from "./dom.js";

/** Words of our own, such as "I don't have an answer", which answer nothing. */
export const isNotice = ({ knowledge_source, usage, unanswered, quoted }) =>
  unanswered || (knowledge_source === "reasoning" && !usage.model_calls && !quoted);

export const librariesOf = ({ libraries = [] }) => libraries.join(", ");

/** Where an answer came from, and its depth: 1 is known already, 2 a model, 3 the vault. */
function origin(metadata) {
  const { tier, curated, knowledge_source, vault_awareness } = metadata;
  if (tier === "canonical") return ["Encyclopedia", 1];
  if (tier === "draft") return ["Encyclopedia draft", 1];
  if (tier !== "computed") {
    return [(curated ? "FAQ" : "Cache") + (tier === "similar" ? ", similar question" : ""), 1];
  }
  if (isNotice(metadata)) return ["Notice", 0];
  const libraries = librariesOf(metadata);
  if (knowledge_source === "reasoning") {
    if (metadata.quoted) return [`Quoted from ${libraries}`, 1];
    return [libraries ? `${libraries} and the model` : "Model", 2];
  }
  if (!vault_awareness.documents_searched) return ["Vault inventory", 1];
  const read = libraries ? `Your documents, ${libraries}` : "Your documents";
  return [knowledge_source === "hybrid" ? `${read} and the model` : read, 3];
}

function duration(milliseconds) {
  return milliseconds < 1000 ? `${Math.ceil(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}

export function badge(metadata) {
  const [label, depth] = origin(metadata);
  const bars = [1, 2, 3].map((level) => element("i", { className: level <= depth ? "reached" : "" }));
  const gauge = element("span", { className: "gauge", ariaHidden: "true" }, ...bars);
  const { input_tokens, output_tokens, model_calls } = metadata.usage;
  const title = `Model calls: ${model_calls}; tokens: ${input_tokens + output_tokens}`;
  const mode = metadata.mode[0].toUpperCase() + metadata.mode.slice(1);
  const text = [label, mode, duration(metadata.latency_ms)].join(" · ");
  const node = element("span", { className: "badge", title }, gauge, text);
  node.dataset.depth = depth;
  return node;
}

export const warning = (text) => element("span", { className: "badge warning" }, text);
