import { call } from "./api.js";
import { refreshConversations, showOlderConversations } from "./conversations.js";
import { byId, focusQuestion, showProblem } from "./dom.js";
import { ask, openConversation, stop } from "./thread.js";
import { setUpVault } from "./vault.js";

const CONVERSATION_ID = /^#([0-9a-f-]{36})$/;
const toggles = [...document.querySelectorAll(".drawer-toggle")];

function setUpComposer() {
  const [composer, question] = [byId("composer"), byId("question")];
  composer.onsubmit = (event) => {
    event.preventDefault();
    if (question.value.trim() && ask(question.value.trim())) question.value = "";
  };
  question.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    composer.requestSubmit();
  };
  composer.onchange = () => (byId("mode-hint").textContent = composer.querySelector(":checked").dataset.hint);
  composer.onchange();
  byId("stop").onclick = stop;
  for (const starter of byId("welcome").querySelectorAll("button")) {
    starter.onclick = () => ask(starter.textContent);
  }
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
setUpComposer();
setUpNavigation();
setUpProfile();
setUpVault();
route();
