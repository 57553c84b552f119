// Talking to the server. A request that fails changes nothing on the screen but the message.

const TIMEOUT_MS = 30_000;
// Browsers refuse to send more than 64 KiB, in all, in requests that are to outlive the page.
const MOST_KEPT_ALIVE = 48_000;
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
export async function swap(url, values, verb = "POST") {
  const screen = document.getElementById("screen");
  let failure = { status: 0 };
  const settle = ({ detail: { xhr } }) => {
    failure = xhr.status >= 200 && xhr.status < 400 ? null : replyOf(xhr.status, xhr.responseText);
  };
  screen.addEventListener("htmx:afterRequest", settle, { once: true });
  const options = { source: screen, target: screen, swap: "innerHTML settle:0ms", values };
  const request = htmx.ajax(verb, url, { ...options, headers: { "X-CSRFToken": token() } });
  await whileBusy(request.catch(() => {})); // it rejects when the connection drops
  return failure;
}

/** Post in the background. Resolves to the reply's `status`, with its JSON or its `html`. */
export async function post(url, values, { mustArrive = true } = {}) {
  const headers = { "X-CSRFToken": token(), "HX-Request": "true" };
  const [body, signal] = [new URLSearchParams(values), AbortSignal.timeout(TIMEOUT_MS)];
  const keepalive = mustArrive && String(body).length < MOST_KEPT_ALIVE;
  try {
    const reply = await fetch(url, { method: "POST", headers, body, signal, keepalive });
    return replyOf(reply.status, await reply.text());
  } catch {
    return { status: 0 };
  }
}

function replyOf(status, text) {
  return { status, ...(text.startsWith("{") ? JSON.parse(text) : { html: text }) };
}

/** Say what went wrong. `offers` maps the title of each way on to its address, or to a function. */
export function showProblem(text, offers = {}) {
  const problem = document.getElementById("problem");
  problem.replaceChildren(text);
  for (const [textContent, offer] of Object.entries(offers)) {
    const isLink = typeof offer === "string";
    const control = document.createElement(isLink ? "a" : "button");
    Object.assign(control, { textContent }, isLink ? { href: offer } : { type: "button", className: "link" });
    if (!isLink) control.addEventListener("click", offer);
    problem.append(" ", control);
  }
  problem.hidden = !text;
  // The message takes room from the fields.
  if (text) document.querySelector(".field.active .value")?.scrollIntoView({ block: "nearest" });
}

const isSignedOut = (status) => status === 401 || status === 403;

export function causeOf({ status, detail }) {
  if (isSignedOut(status)) return "You have been signed out.";
  if (detail) return detail;
  if (status === 404) return "The item has been deleted, or is no longer open to you.";
  return status ? `The server had a problem (error ${status}).` : "The server cannot be reached.";
}

/** `links` are for when the item is no longer this person's to answer. */
export function explain(failure, comeBackTo, links = {}) {
  const { status, detail } = failure;
  const [cause, kept] = [causeOf(failure), "Your answers are kept."];
  const signIn = `/sign-in?next=${encodeURIComponent(comeBackTo)}`;
  if (isSignedOut(status)) showProblem(`${cause} ${kept}`, { "Sign in again": signIn });
  else if (status === 409 || status === 404) showProblem(cause, links);
  else showProblem(detail ?? `${cause} This may not be saved. ${kept} Try again.`);
}
