// Sends photos and files from a phone. A phone keeps no copy of a photo taken from a page, so one
// that could not be sent stays here, to be tried again.

const form = document.getElementById("send");
const list = document.getElementById("sending");
const unsent = new Set();
let queue = Promise.resolve();

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

function show(line, level, sentence, ...controls) {
  line.className = `notice ${level}`;
  line.replaceChildren(element("span", { textContent: sentence }), ...controls);
}

function post(file) {
  const body = new FormData();
  body.set("file", file);
  // From the cookie, since signing in again in another tab changes the token.
  const token = document.cookie.match(/\bcsrftoken=(\w+)/)?.[1] ?? form.elements.csrfmiddlewaretoken.value;
  return fetch(form.action, { method: "POST", body, headers: { "X-CSRFToken": token } });
}

async function send(file, line) {
  const response = await post(file).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (response?.redirected) {
    const link = element("a", { className: "button", textContent: "Sign in", href: response.url, target: "_blank" });
    link.search = new URLSearchParams({ next: location.pathname });
    return offerAgain(file, line, "You have been signed out. Sign in, then come back to this tab.", link);
  }
  if (!response) return offerAgain(file, line, "There is no connection to the server. Keep this page open.");
  if (!answer || response.status >= 500) {
    return offerAgain(file, line, answer?.detail ?? `The server answered with error ${response.status}.`);
  }
  unsent.delete(file);
  if (!response.ok) return show(line, "error", `${file.name}: ${answer.detail}`);
  if (answer.page) return location.assign(answer.page); // an admin's ZIP with labels
  if (answer.problems.length) show(line, "warning", `${file.name}: ${answer.added} sent. ${answer.problems.join(" ")}`);
  else show(line, "success", answer.added ? `Sent ${file.name}.` : `${file.name} had been sent already.`);
  htmx.trigger(document.body, "uploaded");
}

function offerAgain(file, line, cause, ...controls) {
  const again = element("button", { type: "button", textContent: "Try again", onclick: () => enqueue(file, line) });
  show(line, "error", `${file.name} was not sent. ${cause}`, ...controls, again);
}

function enqueue(file, line) {
  const limit = Number(form.dataset.maxBytes);
  if (file.size > limit) return show(line, "error", `${file.name}: This file is over the limit of ${limit / 2 ** 20} MB.`);
  unsent.add(file);
  show(line, "", `Sending ${file.name}…`);
  queue = queue.then(() => send(file, line));
}

if (form) {
  form.addEventListener("change", ({ target }) => {
    list.querySelectorAll(".success").forEach((line) => line.remove());
    for (const file of target.files) enqueue(file, list.appendChild(element("li")));
    target.value = "";
  });
  window.addEventListener("online", () => list.querySelectorAll("button").forEach((again) => again.click()));
  window.addEventListener("beforeunload", (event) => {
    if (unsent.size) event.preventDefault();
  });
}
