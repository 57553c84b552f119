// The item on the screen, and the one that is fetched ahead so that it can follow at once.

import * as activity from "./activity.js";
import { noteSeen, noteShown } from "./double_press.js";
import { draftOf, dropDraft, hasTyping, saveDraft } from "./drafts.js";
import { Fields } from "./fields.js";
import * as holds from "./holds.js";
import { Labels } from "./labels.js";
import { causeOf, explain, isBusy, post, showProblem, swap, whileBusy } from "./server.js";
import { Viewer } from "./viewer.js";

const POLL_MS = 3000;
const screen = document.getElementById("screen");
const { project } = screen.dataset;
const query = new URLSearchParams(location.search);
query.delete("item");
export const filters = query.size ? `?${query}` : "";
const reviewUrl = `${project}/review${filters}`;

/** `{element, id, viewer, editor, isCorrecting}`, or null when there is no item. */
export let current = null;
let ahead = null; // the element of the next item, which is already held
let unsaved = null; // `{item, failure}`, after a save failed while another item was on the screen
let background = null; // the request that saves the last item, or that fetches the next

const say = (text) => (document.getElementById("status").textContent = text);
const nameOf = ({ element }) => element.querySelector("h1").textContent;
const turnOf = (element) => element.querySelector("[name=turn]").value;
const needed = (...ids) => [...ids, unsaved?.item.id].filter(Boolean);
const urlOf = ({ id, isCorrecting }) =>
  isCorrecting ? `/items/${id}` : `${project}/review?${new URLSearchParams([["item", id], ...query])}`;

function keepDraft() {
  const { id, editor, element } = current;
  saveDraft(id, { typed: editor.typed, seconds: activity.seconds(), base: element.dataset.base });
}

/** Set up whatever #screen now holds. */
function open() {
  const element = screen.firstElementChild;
  const { item: id, notice, missed } = element.dataset;
  current = ahead = null;
  if (notice) say(notice);
  if (id) {
    const isDocument = "documents" in element.dataset;
    const viewer = new Viewer(element.querySelector(".viewer"), !isDocument);
    const changed = () => (noteSeen(), keepDraft());
    const editor = new (isDocument ? Fields : Labels)(element, viewer, { save, changed });
    element.querySelector("form").addEventListener("submit", (event) => event.preventDefault());
    makeCurrent({ element, id, viewer, editor, isCorrecting: "correcting" in element.dataset });
    restoreTyping();
  } else {
    history.replaceState(null, "", reviewUrl);
    activity.begin(0, null);
  }
  if (missed && hasTyping(missed)) {
    const text = `Item ${missed} is no longer open to you, and what you typed in it may not be saved.`;
    showProblem(text, { "Open that item": `/items/${missed}` });
  }
}

function makeCurrent(item) {
  current = item;
  document.getElementById("note").value = item.element.dataset.note;
  history.replaceState(null, "", urlOf(item)); // so that a reload shows the same item
  if (!item.isCorrecting) holds.add(item.id);
  const { seconds, base } = draftOf(item.id);
  activity.begin(base === item.element.dataset.base ? seconds : 0, item.isCorrecting ? null : renewHolds);
}

function restoreTyping() {
  const { id, editor, element } = current;
  const { typed, base } = draftOf(id);
  const isStale = base !== element.dataset.base;
  const undone = JSON.parse(element.querySelector("#restored")?.textContent ?? "{}");
  editor.start({ ...undone, ...(isStale ? {} : typed) });
  if (!hasTyping(id)) return;
  if (!isStale) return say("What you typed earlier is back, not yet saved.");
  // It would overwrite newer answers, so it is only offered.
  const listed = Object.entries(typed).map(([name, value]) => editor.describe(name, value));
  showProblem(`This item has changed since you entered ${listed.join(", ")}.`, {
    "Enter that again": () => (showProblem(""), editor.start(typed), keepDraft()),
    "Discard": () => (showProblem(""), dropDraft(id)),
  });
}

/** Set up a screen that the server has just sent, and ask for the item after it. */
function openAndLookAhead() {
  if (unsaved) {
    const { item: sent } = screen.firstElementChild.dataset;
    if (sent) holds.add(sent);
    return returnToUnsaved();
  }
  open();
  if (!current || current.isCorrecting) return;
  const values = { keep: current.id, turn: turnOf(current.element), ...holds.report([current.id]) };
  background = post(`${project}/review/ahead${filters}`, values).then(keepAhead);
}

function keepAhead({ status, html }) {
  if (status === 200) {
    ahead = document.createRange().createContextualFragment(html).firstElementChild;
    ahead.querySelector("img").decode().catch(() => {}); // it is tried again when it is shown
    holds.add(ahead.dataset.item);
  }
  if ([200, 204].includes(status)) holds.keepOnly(needed(current?.id, ahead?.dataset.item));
}

function formValues(more) {
  keepDraft();
  showProblem("");
  const values = new FormData(current.element.querySelector("form"));
  const all = { ...more, ...holds.report(needed(current.id)), seconds: activity.seconds() };
  for (const [name, value] of Object.entries(all)) values.set(name, value);
  return values;
}

/** Send the screen with an action, and show what the server sends back. */
export async function send(action, more = {}) {
  await whileBusy(background); // requests go one at a time
  const { id } = current;
  const failure = await swap(`/items/${id}/${action}${filters}`, formValues(more));
  if (failure) return fail(failure);
  if (current?.id !== id) holds.remove(id);
  if (action === "answer") dropDraft(id);
  // Otherwise the typing is kept, for an undo or the item's return. A skip records no time.
  else if (action !== "skip") saveDraft(id, { ...draftOf(id), seconds: 0 });
}

async function save() {
  await whileBusy(background);
  if (!ahead || unsaved) return send("answer");
  const [sent, next] = [current, ahead];
  const values = formValues({ keep: next.dataset.item, turn: turnOf(next) });
  const request = post(`/items/${sent.id}/answer${filters}`, values);
  const showNext = () => {
    screen.replaceChildren(next);
    noteShown();
    open();
  };
  // Typed values may be refused, so they wait for the answer. Confirmed ones hardly ever are.
  if (hasTyping(sent.id)) whileBusy(request);
  else showNext();
  background = request.then((reply) => {
    if (![200, 204].includes(reply.status)) return current === sent ? fail(reply) : noteUnsaved(sent, reply);
    dropDraft(sent.id);
    say(`Saved ${nameOf(sent)}.`);
    if (current === sent) showNext();
    keepAhead(reply);
  });
}

/** The person is working on another item by now, so their keys must go on reaching that one. */
function noteUnsaved(item, failure) {
  unsaved = { item, failure };
  showProblem(`${nameOf(item)} was not saved, and will come back after this item. ${causeOf(failure)}`, {
    "Go back to it now": undo,
  });
}

function returnToUnsaved() {
  const { item, failure } = unsaved;
  unsaved = ahead = null;
  screen.replaceChildren(item.element);
  makeCurrent(item);
  item.editor.focus();
  say(`${nameOf(item)} is back, because it could not be saved.`);
  fail(failure);
}

async function fail(failure) {
  const here = urlOf(current);
  if (failure.again) {
    const second = await swap(here, {}, "GET");
    return second ? explain(second, here) : showProblem(failure.detail);
  }
  if (failure.twin) document.getElementById("twin").innerHTML = failure.twin;
  if (current.editor.refused?.(failure)) return;
  if (failure.twin) return showProblem(`${failure.detail} Press Enter again if it is a different one.`);
  explain(failure, here, { "Open its page": `/items/${current.id}`, "Go to the next item": reviewUrl });
}

export async function undo() {
  if (current?.isCorrecting || isBusy()) return;
  await whileBusy(background);
  if (current) keepDraft();
  if (unsaved) {
    noteShown();
    return returnToUnsaved(); // it is their last decision, though the server does not know of it
  }
  const failure = await swap(`${project}/review/undo${filters}`, {});
  if (failure) explain(failure, location.pathname + location.search);
}

async function renewHolds() {
  const [held, next] = [current, ahead];
  const renew = (item) => item && post(`${project}/review/hold`, { item });
  ahead = null; // after a long pause someone else may have it, so wait for the server's reply
  const [reply, second] = await Promise.all([held.id, next?.dataset.item, unsaved?.item.id].map(renew));
  if (current !== held || isBusy()) return;
  if (second?.status === 200) ahead = next;
  if ([401, 409].includes(reply.status)) fail(reply);
}

async function lookForWork() {
  // A hidden tab would hold an item that nobody is looking at.
  if (current || document.hidden || isBusy()) return;
  const failure = await swap(reviewUrl, {}, "GET");
  if (failure?.status === 401) explain(failure, reviewUrl);
}

// Looking for work must not take the focus, or a message, from an unchanged empty screen.
let lastReply;
screen.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (!detail.shouldSwap) return;
  detail.shouldSwap = Boolean(current) || detail.serverResponse !== lastReply;
  lastReply = detail.serverResponse;
});
screen.addEventListener("htmx:afterSwap", () => {
  noteShown();
  openAndLookAhead();
});
addEventListener("pagehide", () => {
  if (current && !current.isCorrecting && !isBusy()) keepDraft();
});
setInterval(lookForWork, POLL_MS);
openAndLookAhead();
