import { setUpAccount } from "./account.js";
import { setTransport } from "./api.js";
import { badge } from "./badge.js";
import { setUpComposer } from "./composer.js";
import { markOpenConversation, refreshConversations, refreshListQuietly, showOlderConversations } from "./conversation-list.js";
import { byId, clearProblems, focusQuestion, reporting, showProblem } from "./dom.js";
import { sendWithSession } from "./session.js";
import { openConversation, openId, refreshThread, setUpThread } from "./thread.js";
import { refreshVault, setUpVault } from "./vault.js";

const CONVERSATION_ID = /^#([0-9a-f-]{36})$/;
const toggles = [...document.querySelectorAll(".drawer-toggle")];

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
  addEventListener("keydown", ({ key }) => {
    if (key === "Escape" && !document.querySelector(":modal, :popover-open")) openDrawer(null);
  });
  addEventListener("hashchange", route);
  // The link of the conversation that is open already changes no hash.
  byId("conversation-list").addEventListener("click", ({ target }) => target.matches("a") && openDrawer(null));
  addEventListener("drop", ({ dataTransfer }) => dataTransfer.files.length && openDrawer(toggles.at(-1)));
  byId("more-conversations").onclick = reporting(showOlderConversations);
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
  clearProblems();
  openDrawer(null);
  focusQuestion();
  const id = location.hash.match(CONVERSATION_ID)?.[1] ?? null;
  markOpenConversation();
  return Promise.all([openConversation(id).catch(leaveUnopened), refreshConversations()]);
}

/** While the address names it, a second click on its link would do nothing. */
function leaveUnopened(error) {
  if (!openId()) history.replaceState(null, "", location.pathname);
  markOpenConversation();
  throw error;
}

/** Another tab or device may have changed anything. */
function catchUp() {
  if (!document.hidden) return Promise.all([refreshThread(), refreshListQuietly(), refreshVault()]);
}

const { user, longestQuestion } = document.querySelector(".app").dataset;
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  showProblem(event.reason);
});
document.addEventListener("visibilitychange", catchUp);
setTransport(sendWithSession);
setUpThread({
  entered: (id) => history.replaceState(null, "", `#${id}`),
  changed: refreshListQuietly,
  look: { badge, offersAfresh: true },
});
setUpComposer({ owner: `user-${user}`, longest: Number(longestQuestion) });
setUpModes();
setUpNavigation();
setUpAccount();
setUpVault();
route();
