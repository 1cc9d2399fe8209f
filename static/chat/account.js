import { call } from "./api.js";
import { byId, openDialog, reporting, submitting } from "./dom.js";
import { clearDraft } from "./draft.js";

const NOTE_MILLISECONDS = 6000;

export function setUpAccount() {
  byId("account-menu").onclick = ({ target }) => target.matches("a, button") && byId("account-menu").hidePopover();
  byId("sign-out").onsubmit = clearDraft;
  setUpProfile();
  setUpPassword();
  setUpClosure();
}

function setUpProfile() {
  const { summary } = byId("profile-form").elements;
  let saved = "";
  byId("open-profile").onclick = reporting(async () => {
    // An edit that was not saved is still there when the dialog opens again.
    if (summary.value === saved) {
      summary.value = (await call("GET", "me")).profile_summary;
      saved = summary.value;
    }
    openDialog("profile");
  });
  byId("profile-form").onsubmit = submitting(async () => {
    await call("PUT", "me", { profile_summary: summary.value });
    saved = summary.value;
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
    clearDraft();
    location.assign("/login?closed");
  });
}

function finish(dialog, note) {
  byId(dialog).close();
  byId("account").focus();
  byId("account-note").textContent = note;
  setTimeout(() => byId("account-note").replaceChildren(), NOTE_MILLISECONDS);
}
