// What every field of a document has, whether it holds one value or a table.

export class Field {
  /** `fields` is the `Fields` that this one belongs to. */
  constructor(element, fields) {
    Object.assign(this, { element, fields, name: element.dataset.field });
    this.title = element.querySelector("label").textContent;
    this.mustBeTyped = "mustType" in element.dataset;
    this.input = element.querySelector(".value");
    for (const button of element.querySelectorAll("[data-value]")) {
      button.onclick = () => (fields.open(this), this.take(button));
    }
  }

  get isPending() {
    return this.element.matches(".waiting:not(.confirmed), .refused");
  }

  get isWaiting() {
    return this.element.matches(".waiting:not(.confirmed)");
  }

  /** The buttons for its other likely values. */
  get offers() {
    return [...this.element.querySelectorAll("[data-value]:not([hidden])")];
  }

  markEdited() {
    this.element.classList.remove("confirmed");
    this.element.classList.toggle("edited", this.isEdited);
    this.element.querySelector(".stored").textContent = "";
  }

  edited() {
    this.markEdited();
    this.complain("");
    this.fields.edited(this);
  }

  complain(sentence) {
    this.element.querySelector(".field-problem").textContent = sentence;
    this.element.classList.toggle("refused", Boolean(sentence));
    this.input.setAttribute("aria-invalid", Boolean(sentence));
  }
}
