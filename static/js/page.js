// What every page does: say when the server stops answering, and keep messages and errors in view.

const connection = document.getElementById("connection");

function explain({ status, responseText }) {
  if (status === 0) return "The server is not answering.";
  if (status === 401) return "You have been signed out.";
  if (status === 403 || status === 404) return "You can no longer open this page.";
  try {
    return JSON.parse(responseText).detail;
  } catch {
    return `The server answered with error ${status}.`;
  }
}

// The review screens report their own failed requests, beside what is being typed.
function report({ target, detail }) {
  if (target.closest("#screen")) return;
  connection.querySelector("span").textContent = `${explain(detail.xhr)} What you see may be out of date.`;
  connection.querySelector("a").hidden = detail.xhr.status !== 401;
  connection.hidden = false;
}

for (const failure of ["sendError", "timeout", "responseError"]) {
  document.addEventListener(`htmx:${failure}`, report);
}
document.addEventListener("htmx:beforeOnLoad", ({ detail }) => {
  if (detail.xhr.status < 400) connection.hidden = true;
});

document.addEventListener("click", ({ target }) => target.closest("[data-dismiss]")?.parentElement.remove());

window.addEventListener("load", () => {
  const error = document.querySelector("form :is(.errorlist li, .notice.error)");
  // After the browser's own jump to the address's #fragment.
  setTimeout(() => error?.scrollIntoView({ block: "center" }));
});
