// Browse: items open over the results, so that the reader keeps their place.

const search = document.getElementById("search");
const dialog = document.getElementById("opened");
const holder = document.getElementById("opened-item");
const links = () => [...document.querySelectorAll("a[data-open]")];
let current = null;

holder.setAttribute("hx-sync", "this:replace"); // a slow answer must not replace a later one
holder.addEventListener("htmx:afterSwap", () => dialog.open || dialog.showModal());
holder.addEventListener("htmx:afterRequest", ({ detail }) => detail.failed && detail.xhr.status && dialog.close());

function open(link) {
  current = link;
  htmx.ajax("GET", link.href, { source: holder, target: holder }).catch(() => {}); // page.js reports it
  if (link === links().at(-1)) document.querySelector(".more a")?.click();
}

function step(by) {
  const all = links();
  const next = all[all.indexOf(current) + by];
  if (next) open(next);
}

document.addEventListener("click", (event) => {
  const { target } = event;
  if (target === dialog) return dialog.close();
  if (target.dataset.step) return step(Number(target.dataset.step));
  const link = target.closest("a[data-open]") ?? target.closest(".documents tbody tr")?.querySelector("a[data-open]");
  const isSelecting = !target.closest("a") && !getSelection().isCollapsed;
  if (!link || isSelecting || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  open(link);
});

dialog.addEventListener("close", () => current?.focus());

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input")) return;
  if (dialog.open) {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (by) step(by);
  } else if (event.key === "/") {
    event.preventDefault();
    search.elements.q.focus();
    search.elements.q.select();
  }
});

// Empty boxes stay out of the address, which people copy and send.
search.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) if (!value) formData.delete(name);
});

if (matchMedia("(max-width: 760px)").matches) document.getElementById("narrow").open = false;
