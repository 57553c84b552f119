// The review screen's commands, from the keyboard and from its buttons.

import { desk, send, undo } from "./desk.js";
import { commandFor } from "./keys.js";
import { isBusy } from "./server.js";

const REPEATABLE = /^(zoom|scroll|.*Page|.*Value)/; // a held Enter must not accept a whole queue
const showDialog = (id) => document.getElementById(id)?.showModal();

const anywhere = {
  undo,
  help: () => showDialog("help"),
  close: () => document.querySelector("dialog[open]").close(),
  grid: () => document.querySelector("a[data-command=grid]")?.click(),
};
const onAnItem = {
  confirm: () => desk.editor.confirm(),
  absent: () => desk.editor.absent(),
  pick: (number) => desk.editor.pick(number),
  restore: () => desk.editor.restore?.(),
  nextValue: () => desk.editor.cycle?.(1),
  previousValue: () => desk.editor.cycle?.(-1),
  checkIban: () => desk.editor.checkIban?.(),
  skip: () => desk.isCorrecting || send("skip"),
  duplicate: () => document.querySelector(".twin") && send("reject", { closure: "duplicate" }),
  reject: () => showDialog("reject"),
  escalate: () => showDialog("escalate"),
  move: () => showDialog("move"),
  split: () => location.assign(`/items/${desk.id}/split`),
};
const commandNamed = (name) => anywhere[name] ?? (desk && (onAnItem[name] ?? desk.viewer.commands[name]));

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
