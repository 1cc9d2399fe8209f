import { call, list } from "./api.js";
import { byId, element, focusQuestion, removeButton } from "./dom.js";

let pages = 1;

export async function refreshConversations() {
  const { results, hasMore } = await list("conversations", pages);
  byId("conversation-list").replaceChildren(...results.map(row));
  byId("more-conversations").hidden = !hasMore;
}

export function showOlderConversations() {
  pages += 1;
  return refreshConversations();
}

function row({ id, title }) {
  const isOpen = () => location.hash === `#${id}`;
  const remove = async () => {
    if (!confirm(`Delete the conversation “${title}”?`)) return;
    await call("DELETE", `conversations/${id}`);
    if (isOpen()) location.hash = "";
    else await refreshConversations();
    focusQuestion();
  };
  const link = element("a", { href: `#${id}`, title, ariaCurrent: isOpen() ? "page" : null }, title);
  return element("li", {}, link, removeButton(`conversation ${title}`, remove));
}
