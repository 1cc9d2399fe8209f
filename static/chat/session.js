import { ApiError } from "./api.js";

const csrfCookie = () => document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1];
// Each sign-in renews it.
const cookieAtLoad = csrfCookie();

/** The chat page's transport. It never leaves the page, where there may be text to save. */
export async function sendWithSession(path, { headers, ...options }) {
  // Not even a read, which could show one user's data under another's name.
  if ((csrfCookie() ?? cookieAtLoad) !== cookieAtLoad) throw earlierSignIn();
  const token = document.querySelector("[name=csrfmiddlewaretoken]").value;
  const response = await fetch(`/api/v1/${path}`, { ...options, headers: { ...headers, "X-CSRFToken": token } });
  if (response.status === 401) throw signedOut();
  if (response.status === 403 && /CSRF Failed: CSRF (cookie|token)/.test(await response.clone().text())) throw earlierSignIn();
  return response;
}

function signedOut() {
  const link = ["Sign in", `/login?${new URLSearchParams({ next: `/${location.hash}` })}`];
  return new ApiError({ message: "You have been signed out.", link, isRefusal: true });
}

function earlierSignIn() {
  // A link that differs from this address only in its hash would load nothing.
  const link = ["Reload", `/${location.search ? "" : "?reload"}${location.hash}`];
  return new ApiError({ message: "This tab is from an earlier sign-in.", link, isRefusal: true });
}
