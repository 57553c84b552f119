// Keeps each slider and its box in step. The server works out the preview.

const form = document.getElementById("policy");

function link(slider, box, toBox, toSlider) {
  if (!slider) return;
  const follow = () => (slider.value = toSlider(Number(box.value || 1)));
  slider.addEventListener("input", () => (box.value = toBox(Number(slider.value))));
  box.addEventListener("input", follow);
  follow();
}

link(document.getElementById("target-slider"), form.elements.target_error, String, String);
// In log odds, because most of what matters lies between 0.9 and 1.
link(
  document.getElementById("threshold-slider"),
  form.elements.manual_threshold,
  (odds) => (1 / (1 + Math.exp(-odds))).toFixed(4),
  (share) => Math.min(9, Math.log(share / (1 - share))),
);

form.addEventListener("click", ({ target }) => {
  if (target.dataset.threshold === undefined) return;
  form.elements.manual_threshold.value = target.dataset.threshold;
  form.elements.manual_threshold.dispatchEvent(new Event("input", { bubbles: true }));
});
