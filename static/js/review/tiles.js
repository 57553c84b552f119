// The keys that work on any screenful of tiles.

const boxesIn = () => [...document.querySelectorAll(".tile input[type=checkbox]")];
const grid = () => document.querySelector(".grid");

function move(across, down) {
  const columns = getComputedStyle(grid().querySelector(".tiles")).gridTemplateColumns.split(" ").length;
  const boxes = boxesIn();
  boxes[Math.max(0, boxes.indexOf(document.activeElement)) + across + down * columns]?.focus();
}

/** `keys` has the page's own commands. `ticked` is told of the boxes that a key has changed. */
export function listen(keys, ticked, isBusy = () => false) {
  function tickAll(checked) {
    for (const box of boxesIn()) box.checked = checked;
    ticked(boxesIn());
  }
  const commands = {
    ...keys,
    a: () => tickAll(true),
    x: () => tickAll(false),
    f: () => grid().classList.toggle("enlarging"),
    Escape: () => grid().classList.remove("enlarging"),
    ArrowLeft: () => move(-1, 0),
    ArrowRight: () => move(1, 0),
    ArrowUp: () => move(0, -1),
    ArrowDown: () => move(0, 1),
  };
  document.addEventListener("keydown", (event) => {
    const { key } = event;
    const command = commands[key.length === 1 ? key.toLowerCase() : key];
    const isArrow = key.startsWith("Arrow");
    if (!command || event.ctrlKey || event.metaKey || (isArrow && (event.altKey || !boxesIn().length))) return;
    if (key === "Enter" && event.target.matches("a, button")) return;
    event.preventDefault();
    if (!isBusy() && (isArrow || !event.repeat)) command(event);
  });
}
