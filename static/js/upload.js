// Sends dropped or chosen files one to a request, so that a bad file fails alone.

const form = document.getElementById("upload");
const AT_ONCE = 3;
const BULK_FROM = 20;
const SIDE_FILE = /(^|\/)(\.|__MACOSX\/|(labels\.csv|sources\.csv|thumbs\.db|desktop\.ini)$)/i;
const totals = { all: 0, finished: 0, added: 0, present: 0 };

async function filesIn(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [{ file, source: entry.fullPath.slice(1) }];
  }
  const reader = entry.createReader();
  const found = [];
  for (;;) {
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!entries.length) return found.flat();
    found.push(...(await Promise.all(entries.map(filesIn))));
  }
}

const named = (file) => ({ file, source: file.webkitRelativePath || file.name });

function complain(sentence) {
  const line = Object.assign(document.createElement("li"), { textContent: sentence });
  document.getElementById("upload-problems").append(line);
}

async function send({ file, source }, bulk) {
  const limit = Number(form.dataset.maxBytes);
  if (file.size > limit && !/\.zip$/i.test(file.name)) {
    throw new Error(`This file is over the limit of ${limit / 2 ** 20} MB.`);
  }
  const body = new FormData();
  body.set("csrfmiddlewaretoken", form.elements.csrfmiddlewaretoken.value);
  body.set("source", source);
  if (bulk) body.set("bulk", "1");
  body.set("file", file);
  const response = await fetch(form.action, { method: "POST", body }).catch(() => {
    throw new Error("The server could not be reached. Add this file again.");
  });
  if (response.redirected) throw new Error("You have been signed out. Sign in and add it again.");
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.detail ?? `The server refused it: ${response.statusText}.`);
  totals.added += answer.added;
  totals.present += answer.present;
  answer.problems.forEach(complain);
}

function showProgress() {
  const busy = totals.finished < totals.all;
  Object.assign(form.querySelector("progress"), { hidden: !busy, max: totals.all, value: totals.finished });
  const present = totals.present ? `; ${totals.present} already here` : "";
  document.getElementById("upload-summary").textContent = busy
    ? `Uploading ${totals.finished + 1} of ${totals.all}`
    : `${totals.added} added${present}.`;
}

async function upload(files) {
  const waiting = files.filter(({ source }) => !SIDE_FILE.test(source));
  const bulk = waiting.length >= BULK_FROM;
  totals.all += waiting.length;
  showProgress();
  const sendAll = async () => {
    while (waiting.length) {
      // In random order, so that the first files to be audited are a fair sample of a large drop.
      const [next] = waiting.splice(bulk ? Math.random() * waiting.length : 0, 1);
      await send(next, bulk).catch((error) => complain(`${next.source}: ${error.message}`));
      totals.finished += 1;
      showProgress();
    }
  };
  await Promise.all(Array.from({ length: bulk ? AT_ONCE : 1 }, sendAll));
  htmx.trigger(document.body, "uploaded");
}

if (form) {
  form.addEventListener("change", ({ target }) => {
    upload([...target.files].map(named));
    target.value = "";
  });
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    form.classList.add("over");
  });
  document.addEventListener("dragleave", () => form.classList.remove("over"));
  document.addEventListener("drop", async (event) => {
    event.preventDefault();
    form.classList.remove("over");
    const dropped = [...event.dataTransfer.items].filter((item) => item.kind === "file").map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry ? filesIn(entry) : [named(item.getAsFile())];
    });
    upload((await Promise.all(dropped)).flat());
  });
  window.addEventListener("beforeunload", (event) => {
    if (totals.finished < totals.all) event.preventDefault();
  });
}
