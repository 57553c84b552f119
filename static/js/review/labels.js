// An image's labels: number keys toggle them, and Enter saves.

import { showProblem } from "./server.js";

const nameOf = (box) => box.closest(".label").dataset.field;

export class Labels {
  constructor(element, viewer, { save, changed }) {
    Object.assign(this, { element, save });
    this.boxes = [...element.querySelectorAll(".label [type=checkbox]")];
    for (const box of this.boxes) box.addEventListener("change", changed);
  }

  get typed() {
    const edited = this.boxes.filter((box) => box.checked !== box.defaultChecked);
    return Object.fromEntries(edited.map((box) => [nameOf(box), box.checked]));
  }

  start(typed) {
    for (const box of this.boxes) {
      if (Object.hasOwn(typed, nameOf(box))) box.checked = typed[nameOf(box)];
    }
    this.focus();
  }

  describe(name, applies) {
    return `${name}: ${applies ? "yes" : "no"}`;
  }

  focus() {
    this.element.querySelector("#confirm").focus({ preventScroll: true });
  }

  pick(number) {
    this.boxes[number - 1]?.click();
  }

  absent() {
    for (const box of this.boxes) box.checked = false;
    this.save();
  }

  confirm() {
    const untouched = "blind" in this.element.dataset && !this.boxes.some((box) => box.checked);
    if (untouched) showProblem("Choose the labels that apply, or press X if none does.");
    else this.save();
  }
}
