// Sends dropped or chosen files one to a request, so that a bad file fails alone.

const form = document.getElementById("upload");
const AT_ONCE = 3;
const BULK_FROM = 20;
// As in services/intake/listings.py. They are sorted out here so that they need not be sent.
const LITTER = /(^|\/)(__MACOSX\/|(\._[^/]*|\.ds_store|sources\.csv|thumbs\.db|desktop\.ini)$)/i;
const HIDDEN = /^(.*?\/)??\.[^/]*/;
const TABLE = /(^|\/)labels\.csv$/i;
const totals = { all: 0, finished: 0, added: 0, present: 0 };
const labelledPages = [];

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

async function post(address, values) {
  const body = new FormData();
  body.set("csrfmiddlewaretoken", form.elements.csrfmiddlewaretoken.value);
  for (const [name, value] of Object.entries(values)) body.set(name, value);
  const response = await fetch(address, { method: "POST", body }).catch(() => {
    throw new Error("The server could not be reached. Add it again.");
  });
  if (response.redirected) throw new Error("You have been signed out. Sign in and add it again.");
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.detail ?? `The server refused it, with error ${response.status}.`);
  return answer;
}

function showProgress() {
  const busy = totals.finished < totals.all;
  Object.assign(form.querySelector("progress"), { hidden: !busy, max: totals.all, value: totals.finished });
  const present = totals.present ? `; ${totals.present} already here` : "";
  document.getElementById("upload-summary").textContent = busy
    ? `Uploading ${totals.finished + 1} of ${totals.all}`
    : `${totals.added} added${present}.`;
}

async function sendEach(files, send, report) {
  const waiting = [...files];
  const bulk = files.length >= BULK_FROM;
  const limit = Number(form.dataset.maxBytes);
  totals.all += files.length;
  showProgress();
  const sendWaiting = async () => {
    while (waiting.length) {
      // In random order, so that the first files to be audited are a fair sample of a large drop.
      const [next] = waiting.splice(bulk ? Math.random() * waiting.length : 0, 1);
      if (next.file.size > limit && !/\.zip$/i.test(next.file.name)) {
        report(`${next.source}: This file is over the limit of ${limit / 2 ** 20} MB.`);
      } else {
        await send(bulk ? { ...next, bulk: 1 } : next).catch((error) => report(`${next.source}: ${error.message}`));
      }
      totals.finished += 1;
      showProgress();
    }
  };
  await Promise.all(Array.from({ length: bulk ? AT_ONCE : 1 }, sendWaiting));
}

async function addToProject(values) {
  const answer = await post(form.action, values);
  if (answer.page) return labelledPages.push(answer.page); // a ZIP with labels
  totals.added += answer.added;
  totals.present += answer.present;
  answer.problems.forEach(complain);
}

/** Send a labelled folder to a page of its own, where the admin says what it is for. */
async function stage(files, table, problems) {
  const { page } = await post(form.dataset.labelled, { name: table.source.split("/").at(-2) ?? "" });
  await sendEach(files, (values) => post(`${page}/files`, values), (sentence) => problems.push(sentence));
  await post(`${page}/files`, { problems: problems.slice(0, 200).join("\n") });
  labelledPages.push(page);
}

function hiddenAmong(files) {
  const counts = new Map();
  for (const { source } of files) {
    const [top] = source.match(HIDDEN) ?? [];
    if (top) counts.set(top, (counts.get(top) ?? 0) + 1);
  }
  return [...counts].map(
    ([top, count]) => `${top}: Its name starts with a dot, which means hidden, so ${count} ${count === 1 ? "file was" : "files were"} left out.`,
  );
}

async function upload(dropped) {
  const meant = dropped.filter(({ source }) => !LITTER.test(source));
  const files = meant.filter(({ source }) => !HIDDEN.test(source));
  const table = files.find(({ source }) => TABLE.test(source));
  if (table && form.dataset.labelled) {
    await stage(files, table, hiddenAmong(meant)).catch((error) => complain(`${table.source}: ${error.message}`));
  } else {
    hiddenAmong(meant).forEach(complain);
    await sendEach(files, addToProject, complain);
  }
  htmx.trigger(document.body, "uploaded");
  // Otherwise the page stays, for what it has to say, and lists the labelled uploads.
  const isAllSaid = totals.finished === totals.all && !document.querySelector("#upload-problems li");
  if (labelledPages.length === 1 && isAllSaid) location.assign(labelledPages.pop());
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
    Promise.all(dropped).then(
      (found) => upload(found.flat()),
      (error) => complain(`Nothing was added, because a file could not be opened: ${error.message}`),
    );
  });
  window.addEventListener("beforeunload", (event) => {
    if (totals.finished < totals.all) event.preventDefault();
  });
}
