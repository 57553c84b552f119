// Changes to a table's cells and rows. Ctrl Z takes back each of them.

import { isBusy } from "../server.js";
import { cellsIn, columnsNamedBy, History, join } from "./rows.js";

export class Editing {
  history = new History();
  isTypingRows = false; // the last change was typed, not pasted or taken from an offer

  constructor(table, mostRows) {
    Object.assign(this, { table, mostRows, grid: table.grid, columns: table.columns });
    const { input } = table;
    input.oninput = () => this.type(input.value);
    input.onpaste = (event) => this.paste(event);
    input.addEventListener("keydown", (event) => {
      const key = (event.ctrlKey || event.metaKey) && !event.altKey && event.key.toLowerCase();
      if (key !== "z" && key !== "y") return;
      event.preventDefault();
      if (!isBusy()) this.undo(key === "z" && !event.shiftKey);
    });
  }

  say(sentence) {
    this.table.element.querySelector(".stored").textContent = sentence;
  }

  setCell(row, column, text) {
    row.cells[column] = text;
    row.doubts[column] = 0;
  }

  /** Show changed rows, with the focus on this row and column. */
  show(rows, ...at) {
    this.grid.setRows(rows);
    this.table.edited();
    this.grid.goTo(...at);
  }

  type(text) {
    const { grid } = this;
    if (!grid.isTyping) this.history.note(grid);
    grid.isTyping = this.isTypingRows = true;
    this.setCell(grid.row, grid.column, text);
    this.table.edited();
  }

  fill(text, place) {
    const { grid } = this;
    this.history.note(grid);
    this.setCell(grid.row, grid.column, text);
    grid.row.places[grid.column] = place;
    this.isTypingRows = true;
    this.table.edited();
    grid.goTo();
  }

  /** Put a value's rows in place of all that are there. */
  replace(value, saysNone) {
    const { grid, table } = this;
    this.history.note(grid);
    const saying = saysNone && table.mustBeTyped ? [{ [this.columns[0].name]: "-" }] : [];
    grid.at = [0, 0];
    grid.findings = [];
    grid.setRows(table.rowsFor(value.length ? value : saying));
    this.isTypingRows = false;
  }

  addRow(isAbove) {
    const { grid } = this;
    const at = grid.at[0] + (isAbove ? 0 : 1);
    this.history.note(grid);
    this.show(grid.rows.toSpliced(at, 0, grid.blankRow()), at, 0);
  }

  removeRow() {
    const { grid } = this;
    const [at] = grid.at;
    this.history.note(grid);
    this.show(grid.rows.toSpliced(at, 1));
    this.say(`Row ${at + 1} is removed. Ctrl Z puts it back.`);
  }

  joinRow() {
    const { grid } = this;
    const [at] = grid.at;
    if (!at) return this.say("The first row has no row above it to join.");
    this.history.note(grid);
    const dropped = join(grid.rows[at - 1], grid.row, this.columns);
    this.show(grid.rows.toSpliced(at, 1), at - 1);
    if (dropped.length) this.say(`Row ${at} kept its own figures, not ${dropped.join(", ")}. Ctrl Z parts the rows again.`);
  }

  undo(isBack) {
    const state = this.history.step(this.grid, isBack);
    if (state) this.show(state.rows, ...state.at);
  }

  /** Cells from a spreadsheet go in from the focus on, over what is there. */
  paste(event) {
    if (isBusy()) return event.preventDefault();
    const copied = event.clipboardData.getData("text/plain");
    const lines = cellsIn(copied);
    if (!lines.length || !/[\t\r\n]/.test(copied)) return; // plain text goes in at the caret
    event.preventDefault();
    const { grid, columns } = this;
    const [top] = grid.at;
    const width = lines.reduce((most, line) => Math.max(most, line.findLastIndex(Boolean) + 1), 0);
    const left = Math.min(grid.column, columns.length - width);
    const named = lines.length > 1 && columnsNamedBy(lines[0], columns);
    const heading = named ? lines.shift() : [];
    if (!named && left < 0) {
      const titles = columns.map(({ title }) => title).join(", ");
      return this.say(`Nothing was pasted: that has ${width} columns. Copy ${titles}, or include headings with these names.`);
    }
    if (top + lines.length > this.mostRows) return this.say(`Nothing was pasted: a table has at most ${this.mostRows} rows.`);
    this.history.note(grid);
    const rows = [...grid.rows];
    lines.forEach((line, down) => {
      const row = (rows[top + down] ??= grid.blankRow());
      line.forEach((text, across) => {
        const column = named ? named[across] : left + across;
        if (columns[column]) this.setCell(row, column, text);
      });
    });
    this.isTypingRows = false;
    this.show(rows);
    const unknown = heading.filter((text, across) => text && named[across] < 0);
    this.say(`Rows pasted: ${lines.length}.${unknown.length ? ` Left out, having no column here: ${unknown.join(", ")}.` : ""}`);
  }
}
