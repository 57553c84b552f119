// The item on the screen, and the one that is fetched ahead so that it can follow at once.

import * as activity from "./activity.js";
import { Fields } from "./fields.js";
import { Labels } from "./labels.js";
import { act, ask, explain, isBusy, tell, whileBusy } from "./server.js";
import { Viewer } from "./viewer.js";

const POLL_MS = 3000;
const screen = document.getElementById("screen");
const { project, user } = screen.dataset;
const query = new URLSearchParams(location.search);
query.delete("item");
const filters = query.size ? `?${query}` : "";
const reviewUrl = `${project}/review${filters}`;

/** `{element, id, viewer, editor, isCorrecting}`, or null when there is no item. */
export let desk = null;
let ahead = null; // the element of the next item, which is already held
let background = null; // the request that saves the last item, or that fetches the next

const say = (text) => (document.getElementById("status").textContent = text);
const draftKey = ({ id }) => `draft ${user} ${id}`;
const readDraft = () => JSON.parse(sessionStorage.getItem(draftKey(desk))) ?? { typed: {}, seconds: 0 };

function keepDraft() {
  const draft = { typed: desk.editor.typed, seconds: activity.seconds() };
  sessionStorage.setItem(draftKey(desk), JSON.stringify(draft));
}

function open() {
  const element = screen.firstElementChild;
  const { item: id, notice } = element.dataset;
  document.querySelector("#escalate form")?.reset();
  desk = ahead = null;
  if (notice) say(notice);
  if (!id) return activity.begin(0, null);
  const isDocument = Boolean(element.querySelector(".field"));
  const viewer = new Viewer(element.querySelector(".viewer"), !isDocument);
  const editor = new (isDocument ? Fields : Labels)(element, viewer, { save, changed: keepDraft });
  desk = { element, id, viewer, editor, isCorrecting: "correcting" in element.dataset };
  element.querySelector("form").onsubmit = (event) => event.preventDefault();
  const { typed, seconds } = readDraft();
  editor.start({ ...JSON.parse(document.getElementById("restored")?.textContent ?? "{}"), ...typed });
  if (Object.keys(typed).length) say("What you typed earlier is back, not yet saved.");
  activity.begin(seconds, desk.isCorrecting ? null : renewHolds);
}

/** Set up a screen that the server has just sent, and ask for the item after it. */
function openAndLookAhead() {
  open();
  if (!desk || desk.isCorrecting) return;
  const values = { keep: desk.id, turn: desk.element.querySelector("[name=turn]").value };
  background = ask(`${project}/review/ahead${filters}`, values).then(keepAhead);
}

function keepAhead({ status, html }) {
  if (status !== 200) return;
  ahead = document.createRange().createContextualFragment(html).firstElementChild;
  ahead.querySelector("img").decode().catch(() => {}); // it is tried again when it is shown
}

/** Requests go one at a time. False if the last one failed, and brought its item back. */
async function caughtUp() {
  const before = desk;
  await whileBusy(background);
  return desk === before;
}

function formValues(more) {
  const values = new FormData(desk.element.querySelector("form"));
  for (const [name, value] of Object.entries(more)) values.set(name, value);
  values.set("seconds", activity.seconds());
  keepDraft();
  tell("");
  return values;
}

function forget(finished) {
  sessionStorage.removeItem(draftKey(finished));
  if (!finished.isCorrecting && location.search !== filters) history.replaceState(null, "", reviewUrl);
}

/** Send the screen with an action, and show what the server sends back. */
export async function send(action, more = {}) {
  if (!(await caughtUp())) return;
  const sent = desk;
  const failure = await act(`/items/${sent.id}/${action}${filters}`, formValues(more));
  if (failure) fail(failure);
  else if (action !== "skip") forget(sent);
}

async function save() {
  if (!(await caughtUp())) return;
  if (!ahead) return send("answer");
  const [sent, next] = [desk, ahead];
  const turn = next.querySelector("[name=turn]").value;
  const request = ask(`/items/${sent.id}/answer${filters}`, formValues({ keep: next.dataset.item, turn }));
  const showNext = () => {
    screen.replaceChildren(next);
    open();
  };
  // Typed values may be refused, so they wait for the answer. Confirmed ones hardly ever are.
  if (Object.keys(sent.editor.typed).length) whileBusy(request);
  else showNext();
  background = request.then((reply) => {
    if (![200, 204].includes(reply.status)) return bringBack(sent, reply);
    forget(sent);
    say(`Saved ${sent.element.querySelector("h1").textContent}.`);
    if (desk === sent) showNext();
    keepAhead(reply);
  });
}

function bringBack(sent, failure) {
  if (desk !== sent) {
    keepDraft();
    document.querySelector("dialog[open]")?.close();
    screen.replaceChildren(sent.element);
    desk = sent;
    desk.editor.focus();
    activity.begin(readDraft().seconds, renewHolds);
    say("This item is back, because it could not be saved.");
  }
  fail(failure);
}

async function fail(failure) {
  const here = desk.isCorrecting ? `/items/${desk.id}` : `${project}/review?item=${desk.id}`;
  if (failure.again) return act(here, {}, "GET").then(() => tell(failure.detail));
  if (failure.twin) document.getElementById("twin").innerHTML = failure.twin;
  if (desk.editor.refused?.(failure)) return;
  if (failure.twin) return tell(`${failure.detail} Press Enter again if it is a different one.`);
  const links = { "Open it with your changes": `/items/${desk.id}`, "Go to the next item": reviewUrl };
  explain(failure, here, links);
}

export async function undo() {
  if (desk?.isCorrecting || !(await caughtUp())) return;
  if (desk) keepDraft();
  const failure = await act(`${project}/review/undo${filters}`, {});
  if (failure) explain(failure, reviewUrl);
}

async function renewHolds() {
  const [held, next] = [desk, ahead];
  const renew = (item) => ask(`${project}/review/hold`, { item });
  ahead = null; // after a long pause someone else may have it, so it waits for the server's word
  const [reply, second] = await Promise.all([renew(held.id), next && renew(next.dataset.item)]);
  if (desk !== held || isBusy()) return;
  if (second?.status === 200) ahead = next;
  if ([401, 409].includes(reply.status)) fail(reply);
}

async function lookForWork() {
  // A hidden tab would hold an item that nobody is looking at.
  if (desk || document.hidden || isBusy()) return;
  const failure = await act(reviewUrl, {}, "GET");
  if (failure?.status === 401) explain(failure, reviewUrl);
}

// Looking for work must not take the focus, or a message, from an unchanged empty screen.
let lastReply;
screen.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (!detail.shouldSwap) return;
  detail.shouldSwap = detail.serverResponse !== lastReply;
  lastReply = detail.serverResponse;
});
screen.addEventListener("htmx:afterSwap", openAndLookAhead);
addEventListener("pagehide", () => desk && !desk.isCorrecting && !isBusy() && keepDraft());
setInterval(lookForWork, POLL_MS);
openAndLookAhead();
