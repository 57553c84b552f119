// Talking to the server. A request that fails changes nothing on the screen but the message.

const TIMEOUT_MS = 30_000;
let waits = 0;

// Read at each request, because signing in again, in any tab, replaces the token.
const token = () => document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? "";

export const isBusy = () => waits > 0;

/** Commands are ignored until this promise settles. */
export async function whileBusy(promise) {
  const screen = document.getElementById("screen");
  screen.ariaBusy = ++waits > 0;
  await promise;
  screen.ariaBusy = --waits > 0 || null;
}

/** Post, and swap the reply into #screen. Resolves to null, or to the failure. */
export async function act(url, values, verb = "POST") {
  const screen = document.getElementById("screen");
  let failure = { status: 0 };
  const settle = ({ detail: { xhr } }) => {
    failure = xhr.status >= 200 && xhr.status < 400 ? null : replyOf(xhr.status, xhr.responseText);
  };
  htmx.config.timeout = TIMEOUT_MS;
  screen.addEventListener("htmx:afterRequest", settle, { once: true });
  const options = { source: screen, target: screen, swap: "innerHTML settle:0ms", values };
  const request = htmx.ajax(verb, url, { ...options, headers: { "X-CSRFToken": token() } });
  await whileBusy(request.catch(() => {})); // it rejects when the connection drops
  return failure;
}

/** Post in the background. Resolves to the reply's `status`, with its JSON or its `html`. */
export async function ask(url, values) {
  const headers = { "X-CSRFToken": token(), "HX-Request": "true" };
  const [body, signal] = [new URLSearchParams(values), AbortSignal.timeout(TIMEOUT_MS)];
  try {
    const reply = await fetch(url, { method: "POST", headers, body, signal, keepalive: true });
    return replyOf(reply.status, await reply.text());
  } catch {
    return { status: 0 };
  }
}

function replyOf(status, text) {
  return { status, ...(text.startsWith("{") ? JSON.parse(text) : { html: text }) };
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
