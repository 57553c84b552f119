// The review screen's commands, from the keyboard and from its buttons.

import { current, filters, send, undo } from "./current.js";
import { isTooSoon } from "./double_press.js";
import { commandFor } from "./keys.js";
import { isBusy, showProblem } from "./server.js";

const REPEATABLE = /^(zoom|scroll|.*Page|.*Value)/; // a held Enter must not accept a whole queue
const DECIDING = ["confirm", "absent", "skip", "duplicate"];
const CONTROLS = "a, button, input, textarea, label, summary, dialog";
const showDialog = (id) => document.getElementById(id)?.showModal();

const anywhere = {
  undo,
  help: () => showDialog("help"),
  close: () => document.querySelector("dialog[open]").close(),
  grid: () => document.querySelector("a[data-command=grid]")?.click(),
};
const onAnItem = {
  confirm: () => current.editor.confirm(),
  absent: () => current.editor.absent(),
  pick: (number) => current.editor.pick(number),
  restore: () => current.editor.restore?.(),
  nextValue: () => current.editor.cycle?.(1),
  previousValue: () => current.editor.cycle?.(-1),
  checkIban: () => current.editor.checkIban?.(),
  nextTable: () => current.editor.nextTable?.(),
  nextDoubt: () => current.editor.table?.nextDoubt(),
  addRow: (isAbove) => current.editor.table?.editing.addRow(isAbove),
  removeRow: () => current.editor.table?.editing.removeRow(),
  joinRow: () => current.editor.table?.editing.joinRow(),
  skip: () => current.isCorrecting || send("skip"),
  duplicate: () => document.querySelector(".twin") && send("reject", { closure: "duplicate" }),
  reject: () => showDialog("reject"),
  escalate: () => showDialog("escalate"),
  move: () => showDialog("move"),
  split: () => location.assign(`/items/${current.id}/split${filters}`),
};
const commandNamed = (name) => anywhere[name] ?? (current && (onAnItem[name] ?? current.viewer.commands[name]));

function run(name, event, argument) {
  if (isBusy() || (event.repeat && !REPEATABLE.test(name))) return;
  if (current && DECIDING.includes(name) && isTooSoon(event)) return;
  if (current && name === "confirm" && isStillBlank()) return showProblem("The page is still loading.");
  commandNamed(name)?.(argument);
}

function isStillBlank() {
  const { viewer, editor } = current;
  return !viewer.image.complete && !viewer.page && !Object.keys(editor.typed).length;
}

function choose(dialog, event) {
  const option = dialog.querySelectorAll(".option")[event.key - 1];
  if (!option) return;
  event.preventDefault(); // or the digit is typed into the field behind the dialog
  option.click();
}

/** A key that is no command: it belongs to the active field. */
function type(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || !(key.length === 1 || ["Backspace", "Delete"].includes(key))) return;
  if (key !== " ") current.editor.resume?.();
  const replacesAll = target.matches(".value") && target.selectionEnd - target.selectionStart === target.value.length;
  // Space would blank a selected value. Typing into a screen that is being saved would be lost.
  if (key === " " ? replacesAll : isBusy()) event.preventDefault();
}

document.addEventListener("keydown", (event) => {
  const dialog = document.querySelector("dialog[open]");
  if (dialog) return choose(dialog, event);
  const [name, argument] = commandFor(event, Boolean(document.querySelector("[data-documents]")));
  if (commandNamed(name)) {
    event.preventDefault();
    run(name, event, argument);
  } else if (current) type(event);
});

// Buttons and links to entries leave the focus alone, so the mouse and the keyboard can be mixed.
document.addEventListener("mousedown", (event) => {
  if (event.target.closest("button[data-command], button[data-value], .origin a")) event.preventDefault();
});

document.addEventListener("click", (event) => {
  const button = event.target.closest("button[data-command]");
  if (button) run(button.dataset.command, event);
  else if (!event.target.closest(CONTROLS) && !String(getSelection())) current?.editor.resume?.();
});

for (const form of document.querySelectorAll("dialog form")) {
  form.onsubmit = ({ submitter }) => {
    send(form.dataset.action, Object.fromEntries(new FormData(form, submitter)));
  };
}
