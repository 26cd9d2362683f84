// The first tab: a treemap and a table of the same assets.

/** @import { Asset, Measure, OpenPak, Select, View } from './types.js' */
/** @import { Column } from './table.js' */
import { formatOf, matcher, wordsOf } from './data.js';
import { button, choice, el, emptyState, fill } from './dom.js';
import { bytes, count, decibels, number, percent, pixels, seconds } from './format.js';
import { nameplate, tinted, typeTag } from './marks.js';
import { createTable } from './table.js';
import { childrenOf, descend, lineage, rootGroup } from './tree.js';
import { createTreemap } from './treemap.js';
import { measures } from './types.js';

/** What the reader has chosen, which outlasts a change of pak. */
const chosen = { query: '', divide: /** @type {'folder' | 'type'} */ ('folder'), measure: /** @type {Measure} */ ('disk') };

const poorPSNR = 32;
// Past this, the assets of one type would be specks unless they kept their folders.
const manyAssets = 2000;

/** @returns {Column<Asset>[]} */
const assetColumns = () => [
  { title: 'Name', text: (a) => a.name, cell: (a) => nameplate(a.name, a.type, a) },
  { title: 'Disk', width: 92, amount: (a) => a.disk, cell: (a) => (a.sameAs ? el('span', 'faint', 'a copy') : bytes(a.disk)) },
  { title: 'GPU', width: 92, amount: (a) => a.gpu || undefined, cell: (a) => a.gpu > 0 && bytes(a.gpu) },
  { title: 'Type', width: 104, text: (a) => a.type, cell: (a) => typeTag(a.type) },
  { title: 'Format', width: 92, text: formatOf, cell: formatOf },
  { title: 'Pixels', width: 100, amount: (a) => a.texture && a.texture.width * a.texture.height, cell: (a) => a.texture && pixels(a.texture) },
  {
    title: 'PSNR', width: 80, rising: true, hint: 'How near the cooked texture is to its source. Higher is better.',
    amount: (a) => a.texture?.psnr || undefined,
    cell: (a) => a.texture && el('span', a.texture.psnr < poorPSNR ? 'poor' : '', decibels(a.texture.psnr)),
  },
  { title: 'Triangles', width: 96, amount: (a) => a.mesh?.triangles, cell: (a) => a.mesh && number(a.mesh.triangles) },
  { title: 'Duration', width: 96, amount: (a) => a.duration || undefined, cell: (a) => a.duration > 0 && seconds(a.duration) },
];

/**
 * @param {string} label
 * @param {string} value
 * @param {(query: string) => void} search
 */
export function searchBox(label, value, search) {
  const input = el('input', { type: 'search', placeholder: label, 'aria-label': label, spellcheck: 'false' });
  input.value = value;
  input.addEventListener('input', () => search(input.value));
  return input;
}

/**
 * @param {OpenPak} open
 * @param {Select} select
 * @returns {View}
 */
export function assetsView({ assets }, select) {
  if (!assets.length) return { element: emptyState('This pak is empty', 'It names no asset that its bases do not have.') };
  /** @type {string[]} */
  let path = [];
  /** @type {Set<string>} */
  const types = new Set();

  /** @param {import('./tree.js').Group} group */
  const zoom = (group) => {
    path = lineage(group).slice(1).map(({ key }) => key);
    update();
  };
  const treemap = createTreemap(zoom, select);
  const table = createTable('Assets', assetColumns(), 'Disk', select);
  const [crumbs, total] = [el('nav', { class: 'crumbs', 'aria-label': 'Folder' }), el('span', { class: 'total', role: 'status' })];
  const [legend, notice] = [el('div', { class: 'legend', role: 'group', 'aria-label': 'Show only some types' }), el('div', '')];

  const update = () => {
    const matches = matcher(chosen.query);
    const found = assets.filter((a) => (!types.size || types.has(a.type)) && (!chosen.query || matches(wordsOf(a))));
    const top = descend(rootGroup(found, chosen.divide, chosen.measure, assets.length > manyAssets), path);
    const hadFocus = crumbs.contains(document.activeElement);
    fill(crumbs, ...lineage(top).slice(-12).map((group) => button({ 'aria-current': String(group === top) }, () => zoom(group), group.label)));
    if (hadFocus) /** @type {HTMLElement} */ (crumbs.lastChild).focus();
    fill(total, `${count(top.assets.length, 'asset')} · ${bytes(top.size)}`);
    treemap.element.hidden = !top.size;
    table.element.hidden = !top.assets.length;
    if (!top.assets.length) fill(notice, emptyState('Nothing matches', button('link', reset, 'Show all assets')));
    else if (top.size) fill(notice);
    else fill(notice, emptyState('Nothing to draw', `These assets take no ${chosen.measure === 'gpu' ? 'GPU memory' : 'room of their own'}.`));
    treemap.show(top);
    table.show(top.assets);
  };

  const listTypes = () => {
    const all = rootGroup(assets, 'type', chosen.measure);
    fill(legend, ...childrenOf(all).map(({ key, size }) => {
      const chip = button({ class: 'chip', 'aria-pressed': String(types.has(key)), title: bytes(size) }, () => {
        if (!types.delete(key)) types.add(key);
        chip.setAttribute('aria-pressed', String(types.has(key)));
        update();
      }, el('span', '', key), size * 100 >= all.size && size > 0 && el('small', '', percent(size, all.size)));
      return tinted(chip, key);
    }));
  };

  const search = searchBox('Search names, types and formats', chosen.query, (query) => {
    chosen.query = query;
    update();
  });
  const reset = () => {
    [search.value, chosen.query, path] = ['', '', []];
    types.clear();
    listTypes();
    update();
    search.focus();
  };
  const tools = el('div', 'tools', search,
    choice('Group by', [['folder', 'Folder'], ['type', 'Type']], chosen.divide, (divide) => {
      [chosen.divide, path] = [divide, []];
      update();
    }),
    choice('Size by', measures, chosen.measure, (measure) => {
      chosen.measure = measure;
      listTypes();
      update();
    }));
  listTypes();
  update();
  return {
    element: el('div', '', tools, legend, el('div', 'place', crumbs, total), treemap.element, notice, table.element),
    mark(asset) {
      treemap.mark(asset);
      table.mark(asset);
    },
  };
}
