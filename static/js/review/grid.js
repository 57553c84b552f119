// The grid: the model's answers are ticked, the reviewer flips the wrong ones, and Enter saves.

import * as activity from "./activity.js";
import { isTooSoon, noteSeen, noteShown } from "./double_press.js";
import { recall, remember } from "./drafts.js";
import * as holds from "./holds.js";
import { explain, isBusy, post, showProblem, swap } from "./server.js";
import { listen } from "./tiles.js";

const screen = document.getElementById("screen");
const { project } = screen.dataset;
let grid, boxes;

const ids = () => boxes.map((box) => box.value);
const here = () => `${project}/review/grid?label=${grid.dataset.label}&items=${ids()}`;
const unsavedTicks = (label) => recall(`ticks ${label}`) ?? {};

function open() {
  grid = screen.firstElementChild;
  boxes = [...grid.querySelectorAll(".tile input")];
  const { label, notice, savedLabel, finished } = grid.dataset;
  document.getElementById("status").textContent = notice;
  if (savedLabel) dropTicks(savedLabel, finished.split(","));
  const ticks = { ...JSON.parse(document.getElementById("restored").textContent), ...unsavedTicks(label) };
  for (const box of boxes) box.checked = ticks[box.value] ?? box.checked;
  boxes[0]?.focus();
  history.replaceState(null, "", here()); // so that a reload shows the same images
  const { release } = holds.report(ids());
  if (release && !savedLabel) post(`${project}/review/hold`, { item: ids(), release });
  holds.keepOnly([]);
  holds.add(...ids());
  activity.begin(0, boxes.length ? () => post(`${project}/review/hold`, { item: ids() }) : null);
}

function keepTicks(changed) {
  const { label } = grid.dataset;
  const ticks = Object.fromEntries(changed.map((box) => [box.value, box.checked]));
  remember(`ticks ${label}`, { ...unsavedTicks(label), ...ticks });
  noteSeen();
}

function dropTicks(label, finished) {
  const left = Object.entries(unsavedTicks(label)).filter(([id]) => !finished.includes(id));
  remember(`ticks ${label}`, Object.fromEntries(left));
}

const commands = {
  async save(event) {
    if (!boxes.length || isTooSoon(event)) return;
    // An image that nobody saw must not be answered.
    const images = [...grid.querySelectorAll("img")];
    if (!images.every((image) => image.complete)) return showProblem("The images are still loading.");
    const seen = boxes.filter((_, number) => images[number].naturalWidth);
    if (!seen.length) return showProblem("The images could not be loaded. Reload the page.");
    const said = (box) => `${box.value} ${box.dataset.revision} ${box.checked ? "yes" : "no"};`;
    const { label, key } = grid.dataset;
    const values = { label, key, seconds: activity.seconds(), answers: seen.map(said).join("") };
    const failure = await swap(here(), values);
    if (failure) explain(failure, here());
  },
  async undo() {
    const failure = await swap(`${project}/review/undo`, { in_grid: "" });
    if (failure) explain(failure, here());
  },
};
listen({ Enter: commands.save, z: commands.undo, g: () => location.assign(`${project}/review`) }, keepTicks, isBusy);
for (const button of document.querySelectorAll("[data-command]")) {
  button.addEventListener("click", (event) => {
    if (!isBusy()) commands[button.dataset.command](event);
  });
}
screen.addEventListener("change", ({ target }) => keepTicks([target]));
screen.addEventListener("htmx:afterSwap", () => {
  noteShown();
  open();
});
open();
