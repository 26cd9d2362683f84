// The other tabs, each a sentence over a table.

/** @import { Changed, Child, OpenPak, Select, View } from './types.js' */
/** @import { Column } from './table.js' */
import { searchBox } from './assets.js';
import { fold, matcher, report } from './data.js';
import { el, emptyState, fill, meter } from './dom.js';
import { bytes, count, most, number, seconds, signedBytes, sum } from './format.js';
import { nameplate, typeTag } from './marks.js';
import { createTable } from './table.js';

/**
 * @template Row
 * @param {Child[]} intro
 * @param {Row[]} rows
 * @param {Column<Row>[]} columns of which the last sorts it
 * @param {(row: Row) => void} choose
 * @returns {View}
 */
function listView(intro, rows, columns, choose) {
  const table = createTable('Results', columns, columns[columns.length - 1].title, choose);
  const notice = el('div', '');
  const search = searchBox('Search', '', (query) => {
    const matches = matcher(query);
    const found = rows.filter((row) => matches(fold(columns.map((column) => column.text?.(row)).join(' '))));
    table.element.hidden = !found.length;
    fill(notice, !found.length && emptyState('Nothing matches', 'Try fewer words.'));
    table.show(found);
  });
  table.show(rows);
  return { element: el('div', 'list', el('div', 'intro', ...intro), el('div', 'tools', search), notice, table.element) };
}

/**
 * A column with a bar beside each number.
 * @template Row
 * @param {string} title
 * @param {Row[]} rows
 * @param {(row: Row) => number} amount
 * @param {(amount: number) => string} spell
 * @returns {Column<Row>}
 */
function barColumn(title, rows, amount, spell) {
  const largest = most(rows, amount);
  return { title, width: 210, amount, cell: (row) => el('span', 'bar', meter(amount(row) / largest), spell(amount(row))) };
}

/** @param {string} headline @param {Child[]} rest */
const lead = (headline, ...rest) => el('p', '', el('strong', '', headline), ' ', ...rest);

/** @param {OpenPak} open */
export const duplicatesOf = ({ index }) => report.duplicates.filter(({ pak }) => pak === index);

/** @param {OpenPak} open */
export const sharedOf = ({ index }) => report.shared.filter(({ paks }) => paks.includes(index));

/** @param {OpenPak} open @param {Select} select @returns {View} */
export function duplicatesView(open, select) {
  const rows = duplicatesOf(open);
  if (!rows.length) return { element: emptyState('No duplicates', 'No two assets of this pak have the same bytes.') };
  const intro = lead(`${bytes(sum(rows, (d) => d.wasted))} would be loaded needlessly.`,
    'These have the same bytes under several names. The pak stores them once, but a game loads each name.');
  return listView([intro], rows, [
    {
      title: 'Names', text: (d) => d.names.join(' '),
      cell: (d) => nameplate(d.names[0], d.type, open.byName.get(d.names[0]), `= ${d.names.slice(1, 6).join(', ')}`),
    },
    { title: 'Type', width: 104, text: (d) => d.type, cell: (d) => typeTag(d.type) },
    { title: 'Copies', width: 80, amount: (d) => d.names.length, cell: (d) => number(d.names.length) },
    { title: 'Each', width: 92, amount: (d) => d.size, cell: (d) => bytes(d.size) },
    barColumn('Wasted', rows, (d) => d.wasted, bytes),
  ], (d) => select(open.byName.get(d.names[0])));
}

/** @param {OpenPak} open @param {Select} select @returns {View} */
export function sharedView(open, select) {
  const rows = sharedOf(open);
  if (!rows.length) return { element: emptyState('Nothing is carried twice', 'No other pak of this report has any of these assets.') };
  /** @param {{paks: number[]}} shared */
  const others = ({ paks }) => paks.filter((i) => i !== open.index).map((i) => report.paks[i].label).join(', ');
  const intro = lead(`${bytes(sum(rows, (s) => s.wasted))} could be saved on disk.`,
    'Other paks carry these too. Put them in one pak, and name it as the ', el('code', '', 'base'), ' of the rest.');
  return listView([intro], rows, [
    { title: 'Name', text: (s) => s.name, cell: (s) => nameplate(s.name, s.type, open.byName.get(s.name)) },
    { title: 'Also in', text: others, cell: (s) => el('span', { title: others(s) }, others(s)) },
    { title: 'Each', width: 92, amount: (s) => s.stored_size, cell: (s) => bytes(s.stored_size) },
    barColumn('Wasted', rows, (s) => s.wasted, bytes),
  ], (s) => select(open.byName.get(s.name)));
}

/** @returns {View} */
export function unusedView() {
  const rows = report.unused;
  if (!rows.length) return { element: emptyState('Every source is used', 'Each of them goes into a pak.') };
  const intro = lead(`${count(rows.length, 'file')}, ${bytes(sum(rows, (s) => s.size))}.`,
    'No pak of the workspace needs these on the platforms of this report. Another platform or config still may.');
  return listView([intro], rows, [
    { title: 'File', text: (s) => s.path, cell: (s) => nameplate(s.path, 'file') },
    barColumn('Size', rows, (s) => s.size, bytes),
  ], () => {});
}

/** @param {OpenPak} open @param {Select} select @returns {View} */
export function cooksView(open, select) {
  const [rows, kinds] = [report.cooks, report.cook_kinds];
  if (!rows.length) return { element: emptyState('No cook was timed', 'Times appear once something has been cooked for these paks.') };
  /** @param {{paks: number[] | null}} cook */
  const platforms = ({ paks }) => [...new Set(paks?.map((i) => report.paks[i].platform))].join(', ');
  const intro = lead(`${seconds(sum(kinds, (k) => k.seconds))} in ${count(sum(kinds, (k) => k.count), 'action')},`,
    'for all the paks of this report. Each time is from when the action last ran.');
  const totals = kinds.toSorted((a, b) => b.seconds - a.seconds).slice(0, 12)
    .map((k) => el('span', 'fact', el('b', '', k.kind), ` ${seconds(k.seconds)} `, el('small', '', `×${number(k.count)}`)));
  return listView([intro, el('div', 'legend', ...totals)], rows, [
    {
      title: 'Cook', text: (c) => c.subject || c.label,
      cell: (c) => nameplate(c.subject || c.label, open.byName.get(c.subject)?.type ?? c.kind.toLowerCase(), open.byName.get(c.subject)),
    },
    { title: 'Kind', width: 130, text: (c) => c.kind, cell: (c) => c.kind },
    { title: 'For', width: 170, text: platforms, cell: platforms },
    barColumn('Time', rows, (c) => c.seconds, seconds),
  ], (c) => select(open.byName.get(c.subject)));
}

/** @param {OpenPak} open @param {Select} select @returns {View} */
export function changesView({ pak, byName }, select) {
  if (!pak.change) {
    return { element: emptyState('Nothing to compare with', 'Give an earlier pak: ', el('code', '', 'abuild report --against OLD.pak')) };
  }
  const { against, old_size: before, assets: rows } = pak.change;
  if (!rows.length) return { element: emptyState('No asset has changed', 'Every one is as it was in ', el('code', '', against)) };
  /** @param {Changed} c */
  const moved = (c) => c.stored_size - c.old_stored_size;
  const farthest = most(rows, (c) => Math.abs(moved(c)));
  const counts = ['added', 'changed', 'removed'].map((status) => `${number(sum(rows, (c) => Number(c.status === status)))} ${status}`);
  const intro = lead(`${signedBytes(pak.size - before)}: ${counts.join(', ')}`, 'since ', el('code', '', against));
  return listView([intro], rows, [
    { title: 'Name', text: (c) => c.name, cell: (c) => nameplate(c.name, c.type, byName.get(c.name)) },
    { title: 'Status', width: 104, text: (c) => c.status, cell: (c) => el('span', { class: 'tag', 'data-status': c.status }, c.status) },
    { title: 'Before', width: 92, amount: (c) => c.old_stored_size, cell: (c) => c.status !== 'added' && bytes(c.old_stored_size) },
    { title: 'Now', width: 92, amount: (c) => c.stored_size, cell: (c) => c.status !== 'removed' && bytes(c.stored_size) },
    {
      title: 'Change', width: 210, amount: (c) => Math.abs(moved(c)),
      cell: (c) => el('span', 'bar', meter(Math.abs(moved(c)) / farthest, moved(c) > 0 ? 'near' : 'good'), signedBytes(moved(c))),
    },
  ], (c) => select(byName.get(c.name)));
}
