// The review screen: sets up each item that the server sends, and runs the commands.

import * as activity from "./activity.js";
import { Fields } from "./fields.js";
import { commandFor } from "./keys.js";
import { Labels } from "./labels.js";
import { act, ask, explain, isBusy, tell } from "./server.js";
import { Viewer } from "./viewer.js";

const POLL_MS = 3000;
const REPEATABLE = /^(zoom|scroll|.*Page|.*Value)/; // a held Enter must not accept a whole queue
const screen = document.getElementById("screen");
const { project, user } = screen.dataset;
const query = new URLSearchParams(location.search);
query.delete("item");
const filters = query.size ? `?${query}` : "";
let desk, viewer, editor;

const itemUrl = () => `/items/${desk.dataset.item}`;
const isCorrecting = () => Boolean(desk) && "correcting" in desk.dataset;
const draftKey = () => `draft ${user} ${desk.dataset.item}`;
const reviewUrl = `${project}/review${filters}`;

function open() {
  viewer?.observer.disconnect();
  desk = screen.querySelector(".desk");
  viewer = editor = null;
  const { notice } = screen.firstElementChild.dataset;
  if (notice) document.getElementById("status").textContent = notice;
  if (!desk) return activity.begin(0, null);
  const isDocument = Boolean(desk.querySelector(".field"));
  viewer = new Viewer(desk.querySelector(".viewer"), !isDocument);
  editor = new (isDocument ? Fields : Labels)(desk, viewer, { save, changed: keepDraft });
  desk.querySelector("form").onsubmit = (event) => event.preventDefault();
  const draft = JSON.parse(sessionStorage.getItem(draftKey())) ?? { typed: {}, seconds: 0 };
  const undone = JSON.parse(document.getElementById("restored")?.textContent ?? "{}");
  editor.start({ ...undone, ...draft.typed });
  if (Object.keys(draft.typed).length) {
    document.getElementById("status").textContent = "What you typed earlier is back, not yet saved.";
  }
  activity.begin(draft.seconds, isCorrecting() ? null : renewHold);
  const { upcoming } = desk.dataset;
  if (upcoming) setTimeout(() => (new Image().src = upcoming), 100);
}

async function lookForWork() {
  // A hidden tab would hold an item that nobody is looking at.
  if (desk || document.hidden || isBusy()) return;
  const failure = await act(reviewUrl, {}, "GET");
  if (failure?.status === 401) explain(failure, reviewUrl);
}

async function renewHold() {
  const held = desk;
  const reply = await ask(`${project}/review/hold`, { item: desk.dataset.item });
  if (desk === held && !isBusy() && [401, 409].includes(reply.status)) fail(reply);
}

function keepDraft() {
  const draft = { typed: editor.typed, seconds: activity.seconds() };
  sessionStorage.setItem(draftKey(), JSON.stringify(draft));
}

function fail(failure) {
  if (!desk) return explain(failure, reviewUrl);
  if (failure.twin) document.getElementById("twin").innerHTML = failure.twin;
  if (editor.refused?.(failure)) return;
  if (failure.twin) return tell(`${failure.detail} Press Enter again if it is a different one.`);
  const here = isCorrecting() ? itemUrl() : `${project}/review?item=${desk.dataset.item}`;
  const links = { "Open it with your changes": itemUrl(), "Go to the next item": reviewUrl };
  explain(failure, here, links);
}

/** Send the screen with an action. The draft goes only once the server has dealt with it. */
async function send(action, more = {}) {
  const values = new FormData(desk.querySelector("form"));
  const sent = { ...more, seconds: activity.seconds() };
  for (const [name, value] of Object.entries(sent)) values.set(name, value);
  const key = draftKey();
  keepDraft();
  tell("");
  const forget = ({ detail }) => {
    const isSettled = detail.xhr.status === 200 && !detail.xhr.getResponseHeader("Keep-Draft");
    if (isSettled) sessionStorage.removeItem(key);
  };
  screen.addEventListener("htmx:beforeOnLoad", forget);
  const failure = await act(`${itemUrl()}/${action}${filters}`, values);
  screen.removeEventListener("htmx:beforeOnLoad", forget);
  if (failure) fail(failure);
  else if (!isCorrecting() && location.search !== filters) history.replaceState(null, "", reviewUrl);
}

const save = () => send("answer");
const showDialog = (id) => document.getElementById(id)?.showModal();

const anywhere = {
  help: () => showDialog("help"),
  close: () => document.querySelector("dialog[open]").close(),
  grid: () => document.querySelector("a[data-command=grid]")?.click(),
  async undo() {
    if (isCorrecting()) return;
    if (desk) keepDraft();
    const failure = await act(`${project}/review/undo${filters}`, {});
    if (failure) explain(failure, reviewUrl);
  },
};
const onAnItem = {
  confirm: () => editor.confirm(),
  absent: () => editor.absent(),
  pick: (number) => editor.pick(number),
  restore: () => editor.restore?.(),
  nextValue: () => editor.cycle?.(1),
  previousValue: () => editor.cycle?.(-1),
  checkIban: () => editor.checkIban?.(),
  skip: () => isCorrecting() || send("skip"),
  duplicate: () => desk.querySelector(".twin") && send("reject", { closure: "duplicate" }),
  reject: () => showDialog("reject"),
  escalate: () => showDialog("escalate"),
  move: () => showDialog("move"),
  split: () => location.assign(`${itemUrl()}/split`),
};
const commandNamed = (name) => anywhere[name] ?? (desk && (onAnItem[name] ?? viewer.commands[name]));

document.addEventListener("keydown", (event) => {
  const dialog = document.querySelector("dialog[open]");
  if (dialog) return dialog.querySelectorAll(".option")[event.key - 1]?.click();
  const [name, argument] = commandFor(event);
  const command = commandNamed(name);
  // What was typed into a screen that is being saved would be lost with it.
  if (isBusy() && event.target.matches(".value") && event.key.length === 1) event.preventDefault();
  if (!command) return;
  event.preventDefault();
  if (!isBusy() && (!event.repeat || REPEATABLE.test(name))) command(argument);
});

// Buttons leave the focus in the field, so the mouse and the keyboard can be mixed.
document.addEventListener("mousedown", (event) => {
  if (event.target.closest("button[data-command], button[data-value]")) event.preventDefault();
});

document.addEventListener("click", (event) => {
  const button = event.target.closest("button[data-command]");
  if (button && !isBusy()) commandNamed(button.dataset.command)?.();
});

for (const form of document.querySelectorAll("dialog form")) {
  form.onsubmit = ({ submitter }) => {
    send(form.dataset.action, Object.fromEntries(new FormData(form, submitter)));
  };
}

// Looking for work must not take the focus, or a message, from an unchanged empty screen.
let lastReply;
screen.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (!detail.shouldSwap) return;
  detail.shouldSwap = detail.serverResponse !== lastReply;
  lastReply = detail.serverResponse;
});
screen.addEventListener("htmx:afterSwap", () => {
  document.querySelector("#escalate form")?.reset();
  open();
});
addEventListener("pagehide", () => desk && !isBusy() && keepDraft());
setInterval(lookForWork, POLL_MS);
open();
