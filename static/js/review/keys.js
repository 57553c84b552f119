// Which key means which command. templates/review/keys.html lists them for people.
// The keys that move between the cells of a table are in table/grid.js.

const ALWAYS = {
  Enter: "confirm", Escape: "restore", ArrowDown: "nextValue", ArrowUp: "previousValue",
  PageDown: "nextPage", PageUp: "previousPage",
};
// On a document these need Alt, wherever the focus is: a bare letter is always text.
const COMMANDS = {
  x: "absent", c: "checkIban", r: "rotate", f: "fit", z: "undo", s: "skip", j: "reject",
  d: "duplicate", a: "escalate", p: "split", m: "move", g: "grid",
  "+": "zoomIn", "=": "zoomIn", "-": "zoomOut", ArrowDown: "scrollDown", ArrowUp: "scrollUp",
  t: "nextTable", k: "nextDoubt", o: "joinRow", Enter: "addRow", Delete: "removeRow",
};
const BY_POSITION = { Equal: "=", Minus: "-" };

/** The command's name and its argument, or nothing for a key that is the browser's. */
export function commandFor(event, isDocument) {
  const { key, code, target, altKey } = event;
  if (event.isComposing || event.ctrlKey || event.metaKey) return [];
  const typing = target.matches(".value");
  // A question mark is text only once something has been typed in a text field.
  const midText = typing && target.selectionStart > 0 && target.closest("[data-type=text]");
  if (key === "?" && !midText) return ["help"];
  if (key === "Enter" && target.matches("a, summary, button:not(#confirm)")) return [];
  // In text that wraps, arrows move the caret once there is one.
  const hasCaret = target.matches("textarea") && target.selectionEnd - target.selectionStart < target.value.length;
  if (!altKey && ALWAYS[key] && ((typing && !hasCaret) || !key.startsWith("Arrow"))) return [ALWAYS[key]];
  if (isDocument && !altKey) return [];
  // With Option, a Mac types another character, so only the key's position tells which it was.
  const position = BY_POSITION[code] ?? code.replace(/^Key|^Digit/, "").toLowerCase();
  const isText = /^[!-~€]$/.test(key) && !/^\w$/.test(key) && altKey && typing;
  const command = COMMANDS[key.length === 1 ? key.toLowerCase() : key];
  if (command || isText) return [command, event.shiftKey];
  const plain = /^[a-z\d]$/i.test(key) ? key : position;
  return /^\d$/.test(plain) ? ["pick", Number(plain) || 10] : [altKey && COMMANDS[plain]];
}
