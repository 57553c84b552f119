// Talking to the server. A request that fails changes nothing on the screen but the message.

const TIMEOUT_MS = 30_000;
let busy = false;

// Read at each request, because signing in again, in any tab, replaces the token.
const token = () => document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? "";

export const isBusy = () => busy;

/** Post, and swap the reply into #screen. Resolves to null, or to the failure. */
export async function act(url, values, verb = "POST") {
  const screen = document.getElementById("screen");
  let failure = { status: 0 };
  const settle = ({ detail: { xhr } }) => {
    failure = xhr.status >= 200 && xhr.status < 400 ? null : failureOf(xhr.status, xhr.responseText);
  };
  busy = true;
  htmx.config.timeout = TIMEOUT_MS;
  screen.setAttribute("aria-busy", "true");
  screen.addEventListener("htmx:afterRequest", settle, { once: true });
  const options = { source: screen, target: screen, swap: "innerHTML settle:0ms", values };
  // htmx rejects when the connection drops, which `failure` already says.
  await htmx.ajax(verb, url, { ...options, headers: { "X-CSRFToken": token() } }).catch(() => {});
  screen.removeAttribute("aria-busy");
  busy = false;
  return failure;
}

/** Post in the background. Resolves to the reply's JSON with its `status`. */
export async function ask(url, values) {
  const headers = { "X-CSRFToken": token(), "HX-Request": "true" };
  const body = new URLSearchParams(values);
  try {
    const reply = await fetch(url, { method: "POST", headers, body, keepalive: true });
    return failureOf(reply.status, await reply.text());
  } catch {
    return { status: 0 };
  }
}

function failureOf(status, text) {
  return { status, ...(text.startsWith("{") ? JSON.parse(text) : {}) };
}

/** Say what went wrong, with links to what can be done about it. */
export function tell(text, links = {}) {
  const problem = document.getElementById("problem");
  problem.replaceChildren(text);
  for (const [title, href] of Object.entries(links)) {
    problem.append(" ", Object.assign(document.createElement("a"), { href, textContent: title }));
  }
  problem.hidden = !text;
}

export function explain({ status, detail }, comeBackTo, links = {}) {
  const kept = "Your answers are kept.";
  if (status === 401 || status === 403) {
    const signIn = `/sign-in?next=${encodeURIComponent(comeBackTo)}`;
    tell(`You have been signed out. ${kept}`, { "Sign in again": signIn });
  } else if (status === 409) tell(detail, links);
  else if (detail) tell(detail);
  else if (status === 404) tell("This item has been deleted, or is no longer open to you.", links);
  else if (status) tell(`The server could not save this (error ${status}). ${kept} Try again.`);
  else tell(`The server cannot be reached, so this may not be saved. ${kept} Try again.`);
}
