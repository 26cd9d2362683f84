// A table to sort, whose rows exist only while they are in sight.

/** @import { Child } from './types.js' */
import { button, el, fill } from './dom.js';

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {number} [width] in pixels; without one it takes what is left
 * @property {(row: Row) => Child} cell
 * @property {(row: Row) => string} [text] sorts it from A to Z
 * @property {(row: Row) => number | undefined} [amount] sorts it from the largest
 * @property {boolean} [rising] starts from the smallest amount
 * @property {string} [hint]
 */

const rowHeight = 46;
const spareRows = 4;
const collator = new Intl.Collator('en', { numeric: true });

/**
 * Rows with nothing in the column come last, either way.
 * @template Row
 * @param {Row[]} rows
 * @param {Column<Row>} column
 * @param {number} sign
 */
function sorted(rows, { text, amount }, sign) {
  let keys = amount ? rows.map(amount) : [];
  if (text) {
    const texts = rows.map(text);
    const ranks = new Map([...new Set(texts)].sort(collator.compare).map((value, rank) => [value, rank]));
    keys = texts.map((value) => (value ? ranks.get(value) : undefined));
  }
  const places = Float64Array.from(keys, (key) => (key === undefined ? Infinity : sign * Math.min(key, Number.MAX_VALUE)));
  return [...rows.keys()].sort((a, b) => places[a] - places[b] || a - b).map((i) => rows[i]);
}

/**
 * @template Row
 * @param {string} label
 * @param {Column<Row>[]} columns
 * @param {string} first the title of the column that sorts it at first
 * @param {(row: Row) => void} choose
 */
export function createTable(label, columns, first, choose) {
  /** @type {Row[]} */
  let given = [];
  let rows = given;
  /** @type {Row | undefined} */
  let marked;
  /** @type {Map<number, HTMLElement>} */
  const drawn = new Map();
  /** @param {Column<Row>} column */
  const firstSign = (column) => (column.text || column.rising ? 1 : -1);
  let by = columns.find((column) => column.title === first) ?? columns[0];
  let sign = firstSign(by);

  /** @param {Column<Row>} column @param {string} role @param {Child} content */
  const cell = (column, role, content) => {
    const box = el('div', { role, class: column.amount ? 'amount' : '' }, content);
    box.style.flex = column.width ? `0 0 ${column.width}px` : '1 1 0';
    return box;
  };
  const heads = columns.map((column) => cell(column, 'columnheader', button({ title: column.hint ?? '' }, () => {
    [by, sign] = [column, by === column ? -sign : firstSign(column)];
    show(given);
  }, column.title)));
  const head = el('div', { role: 'row', class: 'head', 'aria-rowindex': '1' }, ...heads);
  const body = el('div', { role: 'rowgroup', class: 'rows' });
  const element = el('div', { role: 'grid', class: 'table', tabindex: '0', 'aria-label': label }, head, body);
  head.style.minWidth = body.style.minWidth = `${columns.reduce((all, column) => all + (column.width ?? 210), 0)}px`;

  /** @param {number} i */
  const makeRow = (i) => {
    const row = el('div', { role: 'row', id: `row-${i}`, 'aria-rowindex': String(i + 2) },
      ...columns.map((column) => cell(column, 'gridcell', column.cell(rows[i]))));
    Object.assign(row.style, { top: `${i * rowHeight}px`, height: `${rowHeight}px` });
    row.addEventListener('click', () => pick(i));
    return row;
  };

  const draw = () => {
    const from = Math.max(0, Math.floor(element.scrollTop / rowHeight) - spareRows);
    const to = Math.min(rows.length, Math.ceil((element.scrollTop + element.clientHeight) / rowHeight) + spareRows);
    for (const [i, row] of drawn) {
      if (i >= from && i < to) continue;
      row.remove();
      drawn.delete(i);
    }
    element.removeAttribute('aria-activedescendant');
    for (let i = to - 1; i >= from; i--) {
      const row = drawn.get(i) ?? body.insertBefore(makeRow(i), drawn.get(i + 1) ?? null);
      drawn.set(i, row);
      row.setAttribute('aria-selected', String(rows[i] === marked));
      if (rows[i] === marked) element.setAttribute('aria-activedescendant', row.id);
    }
  };

  /** @param {Row | undefined} row */
  const mark = (row) => {
    marked = row;
    const top = row === undefined ? -1 : rows.indexOf(row) * rowHeight;
    const lowest = top + rowHeight + head.offsetHeight - element.clientHeight;
    if (top >= 0) element.scrollTop = Math.min(top, Math.max(element.scrollTop, lowest));
    draw();
  };

  /** @param {number} i */
  const pick = (i) => {
    mark(rows[i]);
    choose(rows[i]);
  };

  /** @param {Row[]} list */
  const show = (list) => {
    [given, rows] = [list, sorted(list, by, sign)];
    heads.forEach((box, i) => box.setAttribute('aria-sort', columns[i] !== by ? 'none' : sign > 0 ? 'ascending' : 'descending'));
    element.setAttribute('aria-rowcount', String(rows.length + 1));
    body.style.height = `${rows.length * rowHeight}px`;
    element.scrollTop = 0;
    drawn.clear();
    fill(body);
    draw();
  };

  element.addEventListener('scroll', draw);
  new ResizeObserver(() => requestAnimationFrame(draw)).observe(element);
  element.addEventListener('keydown', (event) => {
    const page = Math.floor(element.clientHeight / rowHeight) - 1;
    const steps = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity };
    const step = new Map(Object.entries(steps)).get(event.key);
    if (step === undefined || !rows.length) return;
    event.preventDefault();
    const at = marked === undefined ? -1 : rows.indexOf(marked);
    pick(Math.max(0, Math.min(rows.length - 1, at + step)));
  });
  return { element, show, mark };
}
