import { call, send } from "./api.js";
import { byId, element, openDialog, reporting, submitting } from "./dom.js";
import { forgetAllDrafts, keepUnsavedProfile, unsavedProfile } from "./draft.js";

const NOTE_MILLISECONDS = 6000;

export function setUpAccount() {
  byId("account-menu").onclick = ({ target }) => target.matches("a, button") && byId("account-menu").hidePopover();
  byId("sign-out").onsubmit = forgetAllDrafts;
  for (const link of document.querySelectorAll(".export")) link.onclick = reporting(exportData);
  setUpProfile();
  setUpPassword();
  setUpClosure();
}

/** Through the API's transport, which knows whether this tab's user is still the one signed in. */
async function exportData(event) {
  event.preventDefault();
  const response = await send("GET", "me/export");
  const href = URL.createObjectURL(await response.blob());
  element("a", { href, download: "depthaware-export.json" }).click();
  URL.revokeObjectURL(href);
}

function setUpProfile() {
  const { summary } = byId("profile-form").elements;
  summary.oninput = () => keepUnsavedProfile(summary.value);
  byId("open-profile").onclick = reporting(async () => {
    summary.value = unsavedProfile() ?? (await call("GET", "me")).profile_summary;
    openDialog("profile");
  });
  byId("profile-form").onsubmit = submitting(async () => {
    const sent = summary.value;
    await call("PUT", "me", { profile_summary: sent });
    if (summary.value !== sent) throw new Error("You typed more while it was being saved. Save again to keep that.");
    keepUnsavedProfile();
    finish("profile", "Your profile is saved.");
  });
}

function setUpPassword() {
  byId("open-password").onclick = () => openDialog("password");
  byId("password").onclose = () => byId("password-form").reset();
  byId("password-form").onsubmit = submitting(async ({ current, chosen, again }) => {
    if (chosen.value !== again.value) throw new Error("The two new passwords differ.");
    await call("POST", "me/password", { current_password: current.value, new_password: chosen.value });
    finish("password", "Your password is changed.");
  });
}

function setUpClosure() {
  byId("open-closure").onclick = () => openDialog("closure");
  byId("closure").onclose = () => byId("closure-form").reset();
  byId("closure-form").onsubmit = submitting(async ({ typed }) => {
    if (typed.value.trim() !== byId("username").textContent) throw new Error("That is not your username.");
    await call("DELETE", "me");
    forgetAllDrafts();
    location.assign("/login?closed");
  });
}

function finish(dialog, note) {
  byId(dialog).close();
  byId("account").focus();
  byId("account-note").textContent = note;
  setTimeout(() => byId("account-note").replaceChildren(), NOTE_MILLISECONDS);
}
