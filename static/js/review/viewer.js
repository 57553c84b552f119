// The page: zoom, rotation, boxes, an enlarged cut-out, and taking words with the pointer.

import { around, boxBetween, overlaps, pointOn, rectangle } from "./geometry.js";

const MARGIN = 24;
const WIDEST_RECEIPT = 520; // pixels; a till roll as wide as the pane shows only a few lines
const [LINE, BLOCK] = [28, 124]; // how tall a value is drawn when enlarged
const PADDING = 3; // pixels between a value and its box

export class Viewer {
  page = 0;
  turns = 0;
  zoom = 1;
  marks = [];
  words = new Map();
  commands = {
    zoomIn: () => this.zoomBy(1.4),
    zoomOut: () => this.zoomBy(1 / 1.4),
    fit: () => this.change({ zoom: 1, wholePage: this.zoom !== 1 || !this.wholePage }),
    rotate: () => this.change({ turns: (this.turns + 1) % 4 }),
    scrollDown: () => this.scroller.scrollBy(0, 0.4 * this.scroller.clientHeight),
    scrollUp: () => this.scroller.scrollBy(0, -0.4 * this.scroller.clientHeight),
    nextPage: () => this.turnOrScroll(1),
    previousPage: () => this.turnOrScroll(-1),
  };

  constructor(root, wholePage) {
    this.root = root;
    this.wholePage = wholePage;
    this.sizes = root.dataset.sizes.split(" ").map((size) => size.split("x").map(Number));
    const parts = [".scroller", ".sheet", ".turned", "img", "svg"].map((s) => root.querySelector(s));
    [this.scroller, this.sheet, this.turned, this.image, this.overlay] = parts;
    this.layOut();
    new ResizeObserver(() => root.isConnected && this.change({})).observe(root);
  }

  layOut() {
    const [width, height] = this.sizes[this.page];
    const [across, down] = this.turns % 2 ? [height, width] : [width, height];
    const room = [this.scroller.clientWidth - MARGIN, this.root.clientHeight - MARGIN];
    const whole = Math.min(room[0] / across, room[1] / down, 2);
    const wide = Math.min(room[0], down > 1.6 * across ? WIDEST_RECEIPT : Infinity) / across;
    const scale = (this.wholePage ? whole : wide) * this.zoom;
    const size = (w, h) => ({ width: `${w * scale}px`, height: `${h * scale}px` });
    this.scale = scale;
    Object.assign(this.sheet.style, size(across, down));
    Object.assign(this.turned.style, size(width, height), { rotate: `${this.turns * 90}deg` });
    this.draw();
  }

  change(changes) {
    Object.assign(this, changes);
    this.layOut();
    this.reveal();
    this.onChange?.();
  }

  zoomBy(factor) {
    const { scroller } = this;
    const zoom = Math.min(8, Math.max(0.25, this.zoom * factor));
    const grown = (start, size) => (start + size / 2) * (zoom / this.zoom) - size / 2;
    const left = grown(scroller.scrollLeft, scroller.clientWidth);
    const top = grown(scroller.scrollTop, scroller.clientHeight);
    this.zoom = zoom;
    this.layOut();
    scroller.scrollTo(left, top);
    this.reveal();
  }

  turnOrScroll(step) {
    if (this.sizes[this.page + step]) this.turnTo(this.page + step);
    else this.scroller.scrollBy(0, step * 0.85 * this.scroller.clientHeight);
  }

  turnTo(page) {
    if (page === this.page || !this.sizes[page]) return;
    this.page = page;
    this.image.src = this.root.dataset.pages + page;
    this.root.querySelector(".page-number").textContent = page + 1;
    this.layOut();
    this.scroller.scrollTo(0, 0);
  }

  /** Box each of these `{page, box, kind}`, and show the "active" one, or else the first "other". */
  mark(marks) {
    this.marks = marks;
    const first = (kind) => marks.find((mark) => mark.kind === kind);
    this.turnTo((first("active") ?? first("other"))?.page ?? this.page);
    this.draw();
    this.reveal();
  }

  draw(extra = []) {
    const [x, y] = this.sizes[this.page].map((size) => PADDING / (size * this.scale));
    const padded = ([left, top, right, bottom]) => [left - x, top - y, right + x, bottom + y];
    const shown = [...this.marks.filter((mark) => mark.page === this.page), ...extra];
    this.overlay.replaceChildren(...shown.map(({ box, kind }) => rectangle(padded(box), kind)));
  }

  reveal() {
    const [active, other] = [".active", ".other"].map((kind) => this.overlay.querySelector(kind));
    const box = (active ?? other)?.getBoundingClientRect();
    if (!box) return;
    const view = this.scroller.getBoundingClientRect();
    const shift = (from, to, slack) =>
      box[from] >= view[from] + slack && box[to] <= view[to] - slack
        ? 0
        : (box[from] + box[to] - view[from] - view[to]) / 2;
    this.scroller.scrollBy(shift("left", "right", 0), shift("top", "bottom", 60));
  }

  /** Draw a place on the open page, with some of its surroundings, large on a canvas. */
  enlarge(canvas, { box }) {
    const { image } = this;
    const size = this.sizes[this.page];
    const [left, top, right, bottom] = box.map((share, side) => share * size[side % 2]);
    const [width, height] = [right - left, bottom - top];
    const [across, down] = this.turns % 2 ? [height, width] : [width, height];
    const isBlock = canvas.closest("[data-type=text]") && down > size[0] * 0.05; // several lines
    const fits = Math.min((0.92 * canvas.clientWidth) / across, (isBlock ? BLOCK : LINE) / down);
    canvas.style.height = `${Math.max(3 * LINE, down * fits + 16)}px`;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const isLoaded = image.complete && image.naturalWidth;
    image.onload = isLoaded ? null : () => this.onChange?.();
    if (!isLoaded) return;
    const scale = fits * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.translate(canvas.width / 2, canvas.height / 2);
    pen.rotate((this.turns * Math.PI) / 2);
    pen.scale(scale, scale);
    // A value's caption is usually on its left, so that side gets the spare room.
    const spare = this.turns ? 0 : Math.max(0, (canvas.width / scale - across) / 2 - down) * 0.6;
    const offset = Math.min(spare, Math.max(0, (left + right) / 2 - canvas.width / scale / 2));
    pen.translate(offset - (left + right) / 2, -(top + bottom) / 2);
    pen.drawImage(image, 0, 0, ...size);
    const gap = (PADDING * devicePixelRatio) / scale;
    Object.assign(pen, { strokeStyle: "#2458c5", lineWidth: gap / 2 });
    pen.strokeRect(left - gap, top - gap, width + 2 * gap, height + 2 * gap);
  }

  /** Call `take(text, place, adding)` for words that are clicked or dragged over. */
  onPick(take) {
    const { sheet } = this;
    let start = null;
    const areaOf = (event) => {
      const point = pointOn(sheet, event, this.turns);
      return boxBetween(start ?? point, point);
    };
    const under = async (area) => (await this.wordsOnPage()).filter(({ box }) => overlaps(box, area));
    sheet.onmousedown = (event) => event.preventDefault(); // the field keeps the focus
    sheet.onpointerdown = (event) => {
      if (event.button) return;
      start = pointOn(sheet, event, this.turns);
      sheet.setPointerCapture(event.pointerId);
    };
    sheet.onpointermove = async (event) => {
      const words = await under(areaOf(event));
      this.draw(words.map(({ box }) => ({ box, kind: "picked" })));
    };
    sheet.onpointerleave = sheet.onpointercancel = () => {
      start = null;
      this.draw();
    };
    sheet.onpointerup = async (event) => {
      if (!start) return;
      const area = areaOf(event);
      start = null;
      const words = await under(area);
      const place = { page: this.page, box: around(words.map(({ box }) => box)) };
      if (words.length) take(words.map(({ text }) => text).join(" "), place, event.shiftKey);
    };
  }

  wordsOnPage() {
    const { page, words } = this;
    const load = async () => {
      try {
        const reply = await fetch(`${this.root.dataset.pages}${page}/words`);
        return (await reply.json()).words;
      } catch {
        words.delete(page); // so that the next click tries again
        return [];
      }
    };
    if (!words.has(page)) words.set(page, load());
    return words.get(page);
  }
}
