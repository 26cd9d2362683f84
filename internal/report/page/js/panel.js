// The panel beside the tabs: one asset, or else those most worth a look.

/** @import { Asset, Child, OpenPak, Select } from './types.js' */
import { formatOf } from './data.js';
import { button, el } from './dom.js';
import { bytes, count, decibels, number, percent, pixels, seconds, splitName } from './format.js';
import { nameplate, picture, typeTag } from './marks.js';

const longestList = 30;

/** @param {string} title @param {Child[]} content */
const section = (title, ...content) => el('section', { 'aria-label': title }, el('h3', '', title), ...content);

/** @param {Asset} asset @param {Select} select @param {Child} [note] */
const jump = (asset, select, note) => button('jump', () => select(asset), nameplate(asset.name, asset.type, asset, note));

/** @param {OpenPak} open @param {Asset} asset */
function facts({ pak }, asset) {
  const { texture: t, mesh, audio } = asset;
  /** @type {[string, Child][]} */
  const lines = [
    ['On disk', asset.sameAs ? 'nothing: a copy' : `${bytes(asset.disk)} · ${percent(asset.disk, pak.size)}`],
    ['Unpacked', asset.compression !== 'none' && `${bytes(asset.size)} · ${asset.compression}`],
    ['On the GPU', asset.gpu > 0 && `${bytes(asset.gpu)} · ${percent(asset.gpu, pak.gpu_size)}`],
    ['Format', [formatOf(asset), t?.srgb && 'sRGB', t?.alpha && 'alpha', t?.usage].filter(Boolean).join(' · ')],
    ['Pixels', t && [pixels(t), count(t.mips, 'mip'), t.faces > 1 && 'cube', t.layers > 1 && count(t.layers, 'layer')].filter(Boolean).join(' · ')],
    ['Resized from', t && t.faces === 1 && t.sourceWidth > 0 && (t.sourceWidth !== t.width || t.sourceHeight !== t.height) && `${t.sourceWidth}×${t.sourceHeight}`],
    ['PSNR', t && decibels(t.psnr)],
    ['Triangles', mesh && number(mesh.triangles)],
    ['Vertices', mesh && number(mesh.vertices)],
    ['Submeshes', mesh && number(mesh.submeshes)],
    ['Levels of detail', mesh && number(mesh.lods)],
    ['Duration', asset.duration > 0 && seconds(asset.duration)],
    ['Samples', audio && `${number(audio.sampleRate)} Hz · ${count(audio.channels, 'channel')}`],
    ['Source', asset.source],
    ['Cooked in', asset.cookSeconds > 0 && seconds(asset.cookSeconds)],
  ];
  return el('dl', '', ...lines.flatMap(([name, value]) => (value ? [el('dt', '', name), el('dd', '', value)] : [])));
}

/**
 * The references that lead from the pak to an asset.
 * @param {OpenPak} open @param {Asset} asset @param {Select} select
 */
function whyChain({ pak, byName }, asset, select) {
  // A set's loop visits what it adds, and ends even if the parents go round.
  const chain = new Set([asset]);
  for (const { parent } of chain) {
    const above = parent && byName.get(parent);
    if (above) chain.add(above);
  }
  const links = [...chain].reverse();
  const skipped = links.splice(1, Math.max(0, links.length - longestList)).length;
  const steps = links.map((link) => {
    const how = link.mode === 'root' ? 'listed in the pak' : [link.where, link.mode === 'lazy' && 'loaded on demand'].filter(Boolean).join(' · ');
    return el('li', '', jump(link, select, how));
  });
  if (skipped) steps.splice(1, 0, el('li', 'faint', count(skipped, 'more step')));
  const { parent } = links[0];
  if (parent && !byName.has(parent)) steps.unshift(el('li', '', nameplate(parent, 'file', undefined, 'not in this pak')));
  return el('ol', 'chain', el('li', 'origin', pak.label), ...steps);
}

/**
 * The largest first, and more of them on request.
 * @param {string} title @param {string[]} names @param {OpenPak} open @param {Select} select
 */
function related(title, names, { byName }, select) {
  const rest = names.toSorted((a, b) => (byName.get(b)?.disk ?? 0) - (byName.get(a)?.disk ?? 0));
  const list = el('div', '');
  const extend = () => {
    for (const name of rest.splice(0, longestList)) {
      const asset = byName.get(name);
      list.append(asset ? jump(asset, select, `${asset.type} · ${bytes(asset.disk || asset.size)}`) : nameplate(name, 'file', undefined, 'not in this pak'));
    }
    more.hidden = !rest.length;
  };
  const more = button('link', extend, 'Show more');
  extend();
  return names.length > 0 && section(`${title} (${number(names.length)})`, list, more);
}

/** @param {OpenPak} open @param {Asset} asset @param {Select} select @returns {Child[]} */
export function describe(open, asset, select) {
  /** @param {(other: Asset) => boolean} test */
  const names = (test) => open.assets.filter((other) => other !== asset && test(other)).map(({ name }) => name);
  const original = asset.sameAs || asset.name;
  return [
    el('header', '', typeTag(asset.type), button({ class: 'close', 'aria-label': 'Close' }, () => select(undefined), '×')),
    el('h2', { tabindex: '-1' }, splitName(asset.name)[1]),
    el('p', 'full-name', asset.name),
    Boolean(asset.texture?.thumbnail) && el('div', 'preview', picture(asset.type, asset)),
    facts(open, asset),
    section('Why it is here', whyChain(open, asset, select)),
    related('Uses', asset.uses, open, select),
    related('Used by', names((other) => other.uses.includes(asset.name)), open, select),
    related('Same bytes', names((other) => (other.sameAs || other.name) === original), open, select),
  ];
}

/** @param {OpenPak} open @param {Select} select @returns {Child[]} */
export function highlights({ assets }, select) {
  /** @param {number} n @param {(asset: Asset) => number | undefined} score */
  const top = (n, score) => assets.map((asset) => ({ asset, points: score(asset) ?? 0 }))
    .filter(({ points }) => points > 0).sort((a, b) => b.points - a.points).slice(0, n).map(({ asset }) => asset);
  /** @param {string} title @param {Asset[]} list @param {(asset: Asset) => Child} note */
  const ranking = (title, list, note) => list.length > 0 && section(title, ...list.map((a) => jump(a, select, note(a))));
  const gallery = top(12, (a) => (a.texture?.thumbnail ? a.gpu : 0))
    .map((a) => button({ title: a.name, 'aria-label': a.name }, () => select(a), picture(a.type, a)));
  return [
    el('h2', '', 'Worth a look'),
    el('p', 'full-name', 'Select an asset to see why it is here.'),
    gallery.length > 0 && section('Largest textures', el('div', 'gallery', ...gallery)),
    ranking('Lowest PSNR', top(3, (a) => (a.texture?.psnr ? 1 / a.texture.psnr : 0)), (a) => `${decibels(a.texture?.psnr ?? 0)} · ${formatOf(a)}`),
    ranking('Most triangles', top(3, (a) => a.mesh?.triangles), (a) => count(a.mesh?.triangles ?? 0, 'triangle')),
    ranking('Longest sounds', top(3, (a) => a.audio && a.duration), (a) => `${seconds(a.duration)} · ${formatOf(a)}`),
  ];
}
