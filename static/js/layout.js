// The layout form: adding, moving and removing columns.

const columns = document.getElementById("columns");

document.getElementById("add-column")?.addEventListener("click", () => {
  columns.append(document.getElementById("new-column").content.cloneNode(true));
  columns.lastElementChild.querySelector("input").focus();
});

// The neighbour is moved, not the row, so that the button keeps the focus.
columns?.addEventListener("click", ({ target }) => {
  const row = target.closest("li");
  const { action } = target.dataset;
  if (action === "up" && row.previousElementSibling) row.after(row.previousElementSibling);
  if (action === "down" && row.nextElementSibling) row.before(row.nextElementSibling);
  if (action === "remove") {
    (row.nextElementSibling?.querySelector("input") ?? document.getElementById("add-column")).focus();
    row.remove();
  }
});

document.getElementById("remove-layout")?.addEventListener("click", (event) => {
  if (!confirm("Remove this layout? Closed batches keep it.")) event.preventDefault();
});
