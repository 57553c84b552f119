// Boxes are [left, top, right, bottom], as shares of the upright page.

export const boxBetween = ([x0, y0], [x1, y1]) => [
  Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1),
];

export const overlaps = (a, b) => a[0] <= b[2] && b[0] <= a[2] && a[1] <= b[3] && b[1] <= a[3];

export const around = (boxes) =>
  [Math.min, Math.min, Math.max, Math.max].map((pick, side) => pick(...boxes.map((box) => box[side])));

/** Where a pointer is on an element that shows the page after so many quarter turns. */
export function pointOn(element, event, turns = 0) {
  const { left, top, width, height } = element.getBoundingClientRect();
  const clamp = (share) => Math.min(1, Math.max(0, share));
  let point = [clamp((event.clientX - left) / width), clamp((event.clientY - top) / height)];
  for (let turn = 0; turn < turns; turn++) point = [point[1], 1 - point[0]];
  return point;
}

export function rectangle([left, top, right, bottom], className) {
  const rect = document.createElementNS("http://www.w3.org/2000/svg", "rect");
  const attributes = { x: left, y: top, width: right - left, height: bottom - top, class: className };
  for (const [name, value] of Object.entries(attributes)) rect.setAttribute(name, value);
  return rect;
}

export function placeFrom(text) {
  const [page, ...box] = text.split(" ").map(Number);
  return text ? { page, box } : null;
}
