// The figures at the top of the page.

/** @import { Budget, Child, Measure, OpenPak } from './types.js' */
import { el, meter } from './dom.js';
import { bytes, count, number, percent, seconds, signedBytes, sum } from './format.js';
import { tinted } from './marks.js';
import { childrenOf, rootGroup } from './tree.js';

/** @param {string} title @param {string} figure @param {Child[]} rest */
const card = (title, figure, ...rest) =>
  el('section', { class: 'card', 'aria-label': title }, el('h2', '', title), el('strong', '', figure), ...rest);

/** @param {(string | 0)[]} phrases */
const notes = (phrases) => el('p', 'notes', ...phrases.map((phrase) => phrase !== 0 && el('span', '', phrase)));

/** @param {Budget} budget */
function budgetLine({ of, limit, used }) {
  const state = used > limit ? 'over' : used > 0.9 * limit ? 'near' : 'good';
  const name = of === 'gpu' ? 'GPU' : of;
  const amount = used > limit ? `${bytes(used - limit)} over` : `${percent(used, limit)} of ${bytes(limit)}`;
  return el('div', { class: `budget ${state}`, title: `${bytes(used)} of ${bytes(limit)}` },
    el('span', '', name), meter(used / limit, state), el('span', '', amount));
}

/** @param {OpenPak} open @returns {Child[]} */
export function summary({ pak, assets }) {
  /** @param {Measure} measure */
  const byType = (measure) => {
    const all = rootGroup(assets, 'type', measure);
    const groups = childrenOf(all).filter(({ size }) => size > all.size / 200);
    const parts = groups.slice(0, 16).map(({ key, size }) => {
      const part = tinted(el('i', { title: `${key}: ${bytes(size)}` }), key);
      part.style.flexGrow = String(size);
      return part;
    });
    return [el('div', 'shares', ...parts), notes(groups.slice(0, 2).map((g) => `${g.key} ${bytes(g.size)}`))];
  };
  const [textures, triangles] = [sum(assets, (a) => (a.texture ? 1 : 0)), sum(assets, (a) => a.mesh?.triangles ?? 0)];
  const sound = sum(assets, (a) => (a.audio ? a.duration : 0));
  const contents = notes([textures && count(textures, 'texture'), triangles && count(triangles, 'triangle'), sound && `${seconds(sound)} of sound`]);
  const moved = pak.change ? pak.size - pak.change.old_size : 0;
  const onDisk = card('On disk', bytes(pak.size), ...byType('disk'));
  const overhead = pak.size - sum(assets, (a) => a.disk);
  if (overhead > pak.size / 20) onDisk.lastChild?.appendChild(el('span', '', `index and padding ${bytes(overhead)}`));
  if (moved) onDisk.children[1].append(el('small', { class: moved > 0 ? 'near' : 'good', title: 'Since the earlier pak' }, signedBytes(moved)));
  return [
    onDisk,
    card('On the GPU', bytes(pak.gpu_size), ...byType('gpu')),
    card('Assets', number(assets.length), contents,
      pak.bases.length > 0 && el('p', '', `besides those of ${pak.bases.join(', ')}`)),
    el('section', { class: 'card budgets', 'aria-label': 'Budgets' }, el('h2', '', 'Budgets'), pak.budgets.length
      ? el('div', '', ...pak.budgets.map(budgetLine))
      : el('p', '', 'None is set. Give the pak a ', el('code', '', 'budget'), ', and a build that outgrows it fails.')),
  ];
}
