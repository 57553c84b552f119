// Paper has no way to unfold a table, so printing unfolds them all.

let folded = [];
window.addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details:not([open])")];
  folded.forEach((details) => (details.open = true));
});
window.addEventListener("afterprint", () => folded.forEach((details) => (details.open = false)));
document.getElementById("print")?.addEventListener("click", () => window.print());
