// A field that holds one value.

import { Field } from "./field.js";
import { placeFrom } from "./geometry.js";
import { post } from "./server.js";

export class ValueField extends Field {
  constructor(element, fields) {
    super(element, fields);
    this.place = placeFrom(element.dataset.place);
    this.emptyText = this.mustBeTyped ? "-" : "";
    this.input.onfocus = () => {
      this.input.select(); // so that typing replaces; a click then places the caret as usual
      fields.open(this);
    };
    this.input.oninput = () => this.edited();
    element.addEventListener("change", ({ target }) => {
      if (target.type === "checkbox") this.complain("");
    });
  }

  get isEdited() {
    return this.input.value.trim() !== this.input.defaultValue;
  }

  get typed() {
    return this.input.value;
  }

  set typed(text) {
    this.input.value = text ?? this.emptyText;
    this.markEdited();
  }

  describe(text) {
    return `${this.title}: “${text}”`;
  }

  focus() {
    const opensItself = document.activeElement !== this.input && document.hasFocus();
    this.input.focus({ preventScroll: true });
    this.input.select();
    if (!opensItself) this.fields.open(this);
  }

  /** The boxes to draw on the page. */
  marks(isActive) {
    const others = isActive ? this.offers.map((each) => placeFrom(each.dataset.place)) : [];
    const kind = isActive ? "active" : this.isWaiting ? "waiting" : "settled";
    return [
      ...others.filter(Boolean).map((place) => ({ ...place, kind: "other" })),
      ...(this.place ? [{ ...this.place, kind }] : []),
    ];
  }

  fill(text, place) {
    this.input.value = text;
    this.place = place;
    this.edited();
    this.focus();
  }

  take(button) {
    this.fill(button.dataset.value, placeFrom(button.dataset.place));
  }

  /** Step through the other likely values, and round to the first. Typed text is never replaced. */
  cycle(step) {
    const options = [null, ...this.offers];
    const { value } = this.input;
    const now = Math.max(0, options.findIndex((option) => option?.dataset.value === value));
    if (!now && this.isEdited && value.trim()) return;
    const next = options.at((now + step) % options.length);
    if (next) this.take(next);
    else if (now) this.restore();
  }

  restore() {
    this.fill(this.input.defaultValue, placeFrom(this.element.dataset.place));
  }

  absent() {
    this.fill(this.emptyText, null);
    this.fields.confirm();
  }

  get uncheckedIban() {
    return this.element.querySelector("[name=iban_checked]:not(:checked)");
  }

  /** Enter was pressed. Returns whether that confirms the field. */
  pressEnter() {
    const text = this.input.value.trim();
    if (!text && this.mustBeTyped) this.complain("Type the value, or “-” if it is not on this document.");
    else if (this.uncheckedIban?.value === text) {
      this.complain("Enter does not confirm a changed IBAN. Check it, then tick the box.");
    } else return true;
    return false;
  }

  /** Ask how the value would be stored, without holding up the next field. */
  async check() {
    const { name, value } = this.input;
    const reply = await post(`/items/${this.fields.element.dataset.item}/check`, { [name]: value });
    if (this.input.value !== value) return;
    const stored = reply.values?.[this.name];
    if (stored && stored !== value.trim()) this.element.querySelector(".stored").textContent = `Means ${stored}`;
    for (const field of this.fields.named(reply.choices ?? {})) field.follow(reply.choices[field.name]);
    if (reply.problems) this.complain(reply.problems[this.name]);
  }
}
