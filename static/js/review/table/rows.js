// A table's rows while they are edited. A row is `{cells, places, doubts, read}`: for each column a
// text, a place on the page and whether it is in doubt; and the row that it was at first, if any.

import { around } from "../geometry.js";

const MOST_STEPS_BACK = 100;

export const isBlank = ({ cells }) => cells.every((text) => ["", "-"].includes(text.trim()));

export const rowOf = (cells, read = null) => ({
  cells,
  read,
  places: [...(read?.places ?? [])],
  doubts: cells.map((text, column) => (text === read?.cells[column] && read.doubts[column]) || 0),
});

/** The box around a row's cells, on the page of the first. */
export function placeOf({ places }) {
  const page = places.find(Boolean)?.page;
  const boxes = places.filter((place) => place && place.page === page).map(({ box }) => box);
  return boxes.length ? { page, box: around(boxes) } : null;
}

/** Rows for these texts. Each takes the places of the read row that it is most like, if it is like any. */
export function rowsFrom(texts, readRows) {
  const free = new Set(readRows);
  const shared = (cells, read) => cells.filter((text, column) => text && text === read.cells[column]).length;
  return texts.map((cells) => {
    const filled = cells.filter(Boolean).length;
    let [best, most] = [null, (filled - 0.5) / 2]; // at least half must be the same
    for (const read of free) {
      const count = shared(cells, read);
      if (count > most) [best, most] = [read, count];
      if (most === filled) break;
    }
    free.delete(best);
    return rowOf(cells, best);
  });
}

/** Move the lower row's cells into the upper. Returns the texts that found no room. */
export function join(upper, lower, columns) {
  const dropped = [];
  columns.forEach(({ type }, column) => {
    const [above, below] = [upper, lower].map(({ cells }) => cells[column].trim());
    if (!above) upper.places[column] = lower.places[column];
    if (type === "text" || !above) upper.cells[column] = `${above} ${below}`.trim();
    else if (below && below !== above) dropped.push(below);
  });
  return dropped;
}

/** The cells of text copied from a spreadsheet, which quotes those that hold a tab or a line break. */
export function cellsIn(text) {
  const lines = [[]];
  const cell = /(?:"((?:[^"]|"")*)"|([^\t\r\n]*))(\t|\r\n?|\n|$)/g;
  for (const [, quoted, plain, end] of text.matchAll(cell)) {
    lines.at(-1).push((quoted?.replaceAll('""', '"') ?? plain).replace(/\s+/g, " ").trim());
    if (!end) break;
    if (end !== "\t") lines.push([]);
  }
  // Empty lines in between stay, or a column with gaps would land in the wrong rows.
  return lines.slice(0, lines.findLastIndex((line) => line.some(Boolean)) + 1);
}

/** Which column each cell of a pasted line goes to, if the line names the columns; otherwise null. */
export function columnsNamedBy(line, columns) {
  const plain = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const found = line.map((text) => columns.findIndex(({ name, title }) => [name, title].map(plain).includes(plain(text))));
  return found.filter((column) => column >= 0).length >= Math.min(2, line.length) ? found : null;
}

/** Earlier and later states of a table, for Ctrl Z and Ctrl Y. */
export class History {
  back = [];
  forward = [];

  static stateOf({ rows, at }) {
    const copy = (row) => ({ cells: [...row.cells], places: [...row.places], doubts: [...row.doubts] });
    return { at, rows: rows.map((row) => [row, copy(row)]) };
  }

  /** Call this before each change. */
  note(grid) {
    this.back = [...this.back.slice(-MOST_STEPS_BACK), History.stateOf(grid)];
    this.forward = [];
  }

  /** The `{rows, at}` one step back or forward, if there is one. */
  step(grid, isBack) {
    const [from, to] = isBack ? [this.back, this.forward] : [this.forward, this.back];
    if (!from.length) return null;
    to.push(History.stateOf(grid));
    const { at, rows } = from.pop();
    return { at, rows: rows.map(([row, copy]) => Object.assign(row, copy)) };
  }
}
