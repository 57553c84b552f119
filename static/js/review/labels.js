// An image's labels: number keys toggle them, and Enter saves.

import { tell } from "./server.js";

const nameOf = (box) => box.closest(".label").dataset.field;

export class Labels {
  constructor(desk, viewer, { save, changed }) {
    Object.assign(this, { desk, save });
    this.boxes = [...desk.querySelectorAll(".label [type=checkbox]")];
    for (const box of this.boxes) box.onchange = changed;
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

  focus() {
    this.desk.querySelector("#confirm").focus({ preventScroll: true });
  }

  pick(number) {
    this.boxes[number - 1]?.click();
  }

  absent() {
    for (const box of this.boxes) box.checked = false;
    this.save();
  }

  confirm() {
    const untouched = "blind" in this.desk.dataset && !this.boxes.some((box) => box.checked);
    if (untouched) tell("Choose the labels that apply, or press X if none does.");
    else this.save();
  }
}
