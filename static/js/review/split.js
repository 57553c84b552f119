// Marking the parts of a file: the pages that start one, and boxes drawn around them.

import * as activity from "./activity.js";
import { boxBetween, overlaps, pointOn, rectangle } from "./geometry.js";
import { explain, isBusy, post, swap } from "./server.js";

const SMALLEST = 0.02; // of the page; anything less is a click
const form = document.getElementById("screen");
const pages = [...form.querySelectorAll("figure")].map((figure) => ({ figure, boxes: [] }));
const startsPart = ({ figure }) => figure.querySelector("input")?.checked;

function draw() {
  let parts = 0;
  pages.forEach((page, number) => {
    const first = parts + 1;
    const isNew = !number || startsPart(page) || pages[number - 1].boxes.length > 0;
    parts += page.boxes.length || Number(isNew);
    page.figure.querySelector(".tag").textContent =
      page.boxes.length > 1 ? `Parts ${first} to ${parts}` : `Part ${parts}`;
    page.figure.querySelector("svg").replaceChildren(...page.boxes.map((box) => rectangle(box, "")));
  });
  form.querySelector(".primary").textContent = parts > 1 ? `Split into ${parts} parts` : "Split";
}

for (const page of pages) {
  const svg = page.figure.querySelector("svg");
  let start = null;
  let outline = null;
  svg.onpointerdown = (event) => {
    if (event.button) return;
    start = pointOn(svg, event);
    svg.setPointerCapture(event.pointerId);
  };
  svg.onpointermove = (event) => {
    if (!start) return;
    outline?.remove();
    outline = svg.appendChild(rectangle(boxBetween(start, pointOn(svg, event)), ""));
  };
  svg.onpointerup = (event) => {
    if (!start) return;
    const box = boxBetween(start, pointOn(svg, event));
    if (box[2] - box[0] > SMALLEST && box[3] - box[1] > SMALLEST) page.boxes.push(box);
    else page.boxes = page.boxes.filter((drawn) => !overlaps(drawn, box));
    start = null;
    form.elements.drop_rest.checked = false;
    draw();
  };
}

form.onchange = draw;
form.onsubmit = async (event) => {
  event.preventDefault();
  if (isBusy()) return;
  const written = (number) => (box) => `${number} ${box.map((edge) => edge.toFixed(4)).join(" ")};`;
  const failure = await swap(form.action, {
    starts: pages.flatMap((page, number) => (startsPart(page) ? [number] : [])).join(" "),
    boxes: pages.flatMap((page, number) => page.boxes.map(written(number))).join(""),
    seconds: activity.seconds(),
  });
  if (failure) explain(failure, location.pathname + location.search);
  document.getElementById("drop-rest").hidden = !failure?.left_out;
};
document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape") document.getElementById("cancel").click();
});

const { hold, item } = form.dataset;
activity.begin(0, hold && (() => post(hold, { item })));
draw();
