// The page of an item that cannot be edited here.

import { Viewer } from "./viewer.js";

const viewer = new Viewer(document.querySelector(".viewer"), true);
for (const button of viewer.root.querySelectorAll("[data-command]")) {
  button.onclick = viewer.commands[button.dataset.command];
}
