// Choosing a filter applies it. With the keyboard it waits for Enter, so that lists can be browsed.

const form = document.getElementById("filters");
let byPointer = false;
form.addEventListener("pointerdown", () => (byPointer = true));
form.addEventListener("keydown", () => (byPointer = false));
form.addEventListener("change", ({ target }) => {
  if (byPointer && target.matches("select")) form.requestSubmit();
});
