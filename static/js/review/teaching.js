// Teaching a label: the grid's keys, on a plain form.

import * as activity from "./activity.js";
import { isTooSoon, noteSeen, noteShown } from "./double_press.js";
import { listen } from "./tiles.js";

const form = document.getElementById("answers");
let isSent = false;

form?.addEventListener("submit", (event) => {
  // An image that nobody saw must not be answered.
  const images = [...form.querySelectorAll("img")];
  const isLoading = !images.every((image) => image.complete);
  document.getElementById("status").textContent = isLoading ? "The images are still loading." : "";
  if (isSent || isLoading || isTooSoon(event)) return event.preventDefault();
  for (const image of images) image.parentElement.querySelector("[name=shown]").disabled = !image.naturalWidth;
  form.elements.seconds.value = activity.seconds();
  isSent = true;
});
form?.addEventListener("change", noteSeen);
addEventListener("pageshow", () => (isSent = false));
listen({ Enter: () => form?.requestSubmit() }, noteSeen);
noteShown();
activity.begin(0, null);
form?.querySelector("[type=checkbox]").focus();
