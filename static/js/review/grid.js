// The grid: the model's answers are ticked, the reviewer flips the wrong ones, and Enter saves.

import * as activity from "./activity.js";
import { act, ask, explain, isBusy, tell } from "./server.js";

const screen = document.getElementById("screen");
const { project, user } = screen.dataset;
let grid, boxes;

const draftKey = () => `grid ${user} ${grid.dataset.label}`;
const here = () => `${project}/review/grid?label=${grid.dataset.label}`;

function open() {
  grid = screen.firstElementChild;
  boxes = [...grid.querySelectorAll(".tile input")];
  document.getElementById("status").textContent = grid.dataset.notice;
  const draft = JSON.parse(sessionStorage.getItem(draftKey())) ?? {};
  for (const box of boxes) box.checked = draft[box.value] ?? box.checked;
  boxes[0]?.focus();
  history.replaceState(null, "", here());
  const items = boxes.map((box) => ["item", box.value]);
  activity.begin(0, boxes.length ? () => ask(`${project}/review/hold`, items) : null);
}

function keepDraft() {
  const flipped = boxes.filter((box) => box.checked !== box.defaultChecked);
  const draft = Object.fromEntries(flipped.map((box) => [box.value, box.checked]));
  sessionStorage.setItem(draftKey(), JSON.stringify(draft));
}

function tickAll(checked) {
  for (const box of boxes) box.checked = checked;
  keepDraft();
}

function move(across, down) {
  const columns = getComputedStyle(grid.querySelector(".tiles")).gridTemplateColumns.split(" ").length;
  boxes[Math.max(0, boxes.indexOf(document.activeElement)) + across + down * columns]?.focus();
}

const commands = {
  async save() {
    if (!boxes.length) return;
    // An image that nobody saw must not be answered.
    const images = [...grid.querySelectorAll("img")];
    if (!images.every((image) => image.complete)) return tell("The images are still loading.");
    const seen = boxes.filter((_, number) => images[number].naturalWidth);
    if (!seen.length) return tell("The images could not be loaded. Reload the page.");
    const said = (box) => `${box.value} ${box.dataset.revision} ${box.checked ? "yes" : "no"};`;
    const { label, key } = grid.dataset;
    const draft = draftKey();
    const values = { label, key, seconds: activity.seconds(), answers: seen.map(said).join("") };
    const failure = await act(here(), values);
    if (failure) explain(failure, here());
    else sessionStorage.removeItem(draft);
  },
  async undo() {
    const failure = await act(`${project}/review/undo`, { in_grid: "" });
    if (failure) explain(failure, here());
  },
};
const KEYS = {
  Enter: commands.save,
  z: commands.undo,
  a: () => tickAll(true),
  x: () => tickAll(false),
  f: () => grid.classList.toggle("enlarging"),
  Escape: () => grid.classList.remove("enlarging"),
  g: () => location.assign(`${project}/review`),
  ArrowLeft: () => move(-1, 0),
  ArrowRight: () => move(1, 0),
  ArrowUp: () => move(0, -1),
  ArrowDown: () => move(0, 1),
};

document.addEventListener("keydown", (event) => {
  const { key } = event;
  const command = KEYS[key.length === 1 ? key.toLowerCase() : key];
  const isArrow = key.startsWith("Arrow");
  if (!command || event.ctrlKey || event.metaKey || (isArrow && (event.altKey || !boxes.length))) return;
  if (key === "Enter" && event.target.matches("a, button")) return;
  event.preventDefault();
  if (!isBusy() && (isArrow || !event.repeat)) command();
});
for (const button of document.querySelectorAll("[data-command]")) {
  button.onclick = () => isBusy() || commands[button.dataset.command]();
}
screen.addEventListener("change", keepDraft);
screen.addEventListener("htmx:afterSwap", open);
open();
