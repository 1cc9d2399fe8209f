import { call, list } from "./api.js";
import { byId, element, focusQuestion, submitting, tool } from "./dom.js";
import { isAnsweringIn, stopIn } from "./thread.js";

let pages = 1;
let readings = 0;

export async function refreshConversations() {
  const mine = ++readings;
  const { results, hasMore } = await list("conversations?order=active", pages);
  // A name that is being typed stays.
  if (mine !== readings || byId("conversation-list").querySelector("form")) return;
  const [rows, shown] = [results.map(row), byId("conversation-list").children];
  // New rows would take the focus from an old one.
  const isSame = rows.length === shown.length && rows.every((each, at) => each.isEqualNode(shown[at]));
  if (!isSame) byId("conversation-list").replaceChildren(...rows);
  byId("more-conversations").hidden = !hasMore;
}

/** Nobody asked for it, so its failure must not cover the error of what they did ask. */
export const refreshListQuietly = () => refreshConversations().catch(() => {});

export function markOpenConversation() {
  for (const link of byId("conversation-list").querySelectorAll("a")) {
    link.ariaCurrent = link.hash === location.hash ? "page" : null;
  }
}

export function showOlderConversations() {
  pages += 1;
  return refreshConversations();
}

const isOpen = (id) => location.hash === `#${id}`;

function row(conversation) {
  const { id, title } = conversation;
  const link = element("a", { href: `#${id}`, title, dir: "auto", ariaCurrent: isOpen(id) ? "page" : null }, title);
  const tools = [
    tool("Rename", `conversation ${title}`, () => rename(conversation, item)),
    tool("Delete", `conversation ${title}`, () => remove(conversation)),
  ];
  const item = element("li", { ariaBusy: isAnsweringIn(id) }, link, element("span", { className: "tools" }, ...tools));
  return item;
}

async function remove({ id, title }) {
  if (!confirm(`Delete the conversation “${title}”?`)) return;
  await call("DELETE", `conversations/${id}`);
  stopIn(id);
  if (isOpen(id)) location.hash = "";
  else await refreshConversations();
  focusQuestion();
}

/** Enter or leaving the field saves the name, and Escape keeps the old one. */
function rename(conversation, item) {
  const name = element("input", { type: "text", value: conversation.title, ariaLabel: "Name", dir: "auto" });
  const form = element("form", {}, name);
  const close = (saved) => {
    const [renamed, hadFocus] = [row(saved), name.matches(":focus")];
    name.onblur = null;
    item.replaceWith(renamed);
    if (hadFocus) renamed.firstChild.focus();
    refreshListQuietly();
  };
  form.onsubmit = submitting(async () => {
    const title = name.value.trim();
    const isNew = title && title !== conversation.title;
    close(isNew ? await call("PATCH", `conversations/${conversation.id}`, { title }) : conversation);
  });
  name.onblur = () => form.requestSubmit();
  name.onkeydown = (event) => {
    if (event.key !== "Escape") return;
    event.stopPropagation();
    close(conversation);
  };
  item.replaceChildren(form);
  name.focus();
  name.select();
}
