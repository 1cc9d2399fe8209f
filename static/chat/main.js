import { call, setTransport } from "./api.js";
import { badge } from "./badge.js";
import { setUpComposer } from "./composer.js";
import { refreshConversations, showOlderConversations } from "./conversations.js";
import { byId, focusQuestion, showProblem } from "./dom.js";
import { openConversation, setUpThread } from "./thread.js";
import { setUpVault } from "./vault.js";

const CONVERSATION_ID = /^#([0-9a-f-]{36})$/;
const toggles = [...document.querySelectorAll(".drawer-toggle")];

async function sendWithSession(path, { headers, ...options }) {
  const token = document.querySelector("[name=csrfmiddlewaretoken]").value;
  const response = await fetch(`/api/v1/${path}`, { ...options, headers: { ...headers, "X-CSRFToken": token } });
  if (response.status === 401) location.assign("/login");
  return response;
}

function setUpModes() {
  const composer = byId("composer");
  composer.onchange = () => (byId("mode-hint").textContent = composer.querySelector(":checked").dataset.hint);
  composer.onchange();
}

/** On a narrow screen the side panels are drawers, and at most one is open. */
function openDrawer(chosen) {
  for (const toggle of toggles) {
    toggle.ariaExpanded = toggle === chosen;
    byId(toggle.getAttribute("aria-controls")).classList.toggle("open", toggle === chosen);
  }
}

function setUpNavigation() {
  for (const toggle of toggles) {
    toggle.onclick = () => openDrawer(toggle.ariaExpanded === "true" ? null : toggle);
  }
  addEventListener("keydown", ({ key }) => key === "Escape" && openDrawer(null));
  addEventListener("hashchange", route);
  // The link of the conversation that is open already changes no hash.
  byId("conversation-list").addEventListener("click", ({ target }) => target.matches("a") && openDrawer(null));
  addEventListener("drop", ({ dataTransfer }) => dataTransfer.files.length && openDrawer(toggles.at(-1)));
  byId("more-conversations").onclick = showOlderConversations;
  byId("new-conversation").onclick = () => {
    history.pushState(null, "", location.pathname);
    return route();
  };
  // Following this link would change the hash, which names the open conversation.
  document.querySelector(".skip").onclick = (event) => {
    event.preventDefault();
    byId("question").focus();
  };
}

function route() {
  showProblem("");
  openDrawer(null);
  focusQuestion();
  const id = location.hash.match(CONVERSATION_ID)?.[1] ?? null;
  return Promise.all([openConversation(id), refreshConversations()]);
}

function setUpProfile() {
  const { summary } = byId("profile-form").elements;
  byId("open-profile").onclick = async () => {
    summary.value = (await call("GET", "me")).profile_summary;
    byId("profile").showModal();
  };
  byId("profile-form").onsubmit = async (event) => {
    event.preventDefault();
    await call("PUT", "me", { profile_summary: summary.value });
    byId("profile").close();
  };
}

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  showProblem(event.reason.message);
});
setTransport(sendWithSession);
setUpThread({
  entered: (id) => history.replaceState(null, "", `#${id}`),
  settled: refreshConversations,
  look: { badge, offersAfresh: true },
});
setUpComposer();
setUpModes();
setUpNavigation();
setUpProfile();
setUpVault();
route();
