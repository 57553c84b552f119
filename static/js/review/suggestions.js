// Offers confirmed names while a person types in a text field. What they typed stands until they pick one.

import { isBusy } from "./server.js";

const list = Object.assign(document.createElement("ul"), { id: "suggestions", role: "listbox" });
let input; // the field that the list belongs to
let typed;
let chosen;
let request;

function close() {
  request?.abort();
  list.remove();
  input?.removeAttribute("aria-activedescendant");
}

async function offer(field) {
  request?.abort();
  request = new AbortController();
  [input, typed, chosen] = [field, field.value, -1];
  const query = new URLSearchParams({ field: field.closest(".field").dataset.field, typed });
  const address = `/items/${field.closest("[data-item]").dataset.item}/suggestions?${query}`;
  let values = [];
  try {
    ({ values } = await (await fetch(address, { signal: request.signal })).json());
  } catch (error) {
    if (error.name === "AbortError") return; // with no connection, typing goes on without offers
  }
  if (!values.some((value) => value !== typed) || document.activeElement !== field) return close();
  const option = (textContent, index) =>
    Object.assign(document.createElement("li"), { textContent, id: `suggestion-${index}`, role: "option" });
  list.replaceChildren(...values.map(option));
  field.setAttribute("aria-controls", list.id);
  field.after(list);
}

/** -1 gives back what was typed. */
function choose(index) {
  request.abort();
  chosen = index;
  [...list.children].forEach((option, at) => (option.ariaSelected = String(at === index)));
  input.value = list.children[index]?.textContent ?? typed;
  input.setAttribute("aria-activedescendant", list.children[index]?.id ?? "");
  input.dispatchEvent(new Event("input"));
}

document.addEventListener("input", ({ target }) => {
  if (target.matches(".field[data-type=text] .value")) offer(target);
});
document.addEventListener("focusout", ({ target }) => target === input && close());

// In the capture phase, so that these keys do not reach the screen's own commands.
document.addEventListener(
  "keydown",
  (event) => {
    if (event.target !== input || event.isComposing) return;
    if (event.key === "Enter" || (event.altKey && event.key !== "Alt")) return close();
    const step = { ArrowDown: 1, ArrowUp: -1, Escape: 0 }[event.key];
    if (step === undefined || !list.isConnected || isBusy()) return;
    event.preventDefault();
    event.stopPropagation();
    const options = list.children.length + 1;
    choose(step ? ((chosen + 1 + step + options) % options) - 1 : -1);
    if (!step) close();
  },
  true,
);

list.onmousedown = (event) => {
  event.preventDefault(); // the focus stays in the field
  if (event.target === list || isBusy()) return;
  choose([...list.children].indexOf(event.target));
  close();
};
// A value taken from the page or from a button replaces the typing.
document.addEventListener("click", ({ target }) => target !== input && close());
