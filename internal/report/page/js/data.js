/** @import { Asset, OpenPak, Report } from './types.js' */
import { byId } from './dom.js';

/** @type {Report} */
export const report = JSON.parse(byId('data').textContent);

/**
 * Reads what rowOf in data.go wrote, in the same order.
 * @param {number[]} row
 */
function readAsset(row) {
  let at = 0;
  const n = () => row[at++] ?? 0;
  const s = () => report.strings[n()];
  /** @type {Asset} */
  const asset = {
    name: s(), type: s(), source: s(), size: n(), disk: n(), gpu: n(), compression: s(), sameAs: s(),
    parent: s(), mode: s(), where: s(), cookSeconds: n(), duration: n(), uses: [],
    texture: undefined, mesh: undefined, audio: undefined, words: undefined,
  };
  for (let left = n(); left > 0; left--) asset.uses.push(s());
  if (asset.sameAs) asset.disk = 0;
  if (n()) {
    asset.texture = {
      format: s(), usage: s(), width: n(), height: n(), sourceWidth: n(), sourceHeight: n(), mips: n(), layers: n(),
      faces: n(), srgb: n() > 0, alpha: n() > 0, psnr: n(), thumbnail: report.thumbnails[n() - 1] ?? '',
    };
    if (n()) asset.texture.psnr = Infinity;
  }
  if (n()) asset.mesh = { triangles: n(), vertices: n(), submeshes: n(), lods: n() };
  if (n()) asset.audio = { format: s(), sampleRate: n(), channels: n() };
  return asset;
}

/**
 * @param {number} index
 * @returns {OpenPak}
 */
export function openPak(index) {
  const pak = report.paks[index];
  const assets = pak.rows.map(readAsset);
  const byName = new Map();
  for (const asset of assets) byName.set(asset.name, asset);
  return { pak, index, assets, byName };
}

/** @param {Asset} asset */
export const formatOf = (asset) => asset.texture?.format ?? asset.audio?.format ?? '';

/**
 * Returns a test for text that has every word of a query. A word after a minus must be absent.
 * @param {string} query
 * @returns {(folded: string) => boolean}
 */
export function matcher(query) {
  const words = fold(query).split(/\s+/).filter((word) => word && word !== '-');
  return (folded) => words.every((word) => (word[0] === '-' ? !folded.includes(word.slice(1)) : folded.includes(word)));
}

/**
 * A Mac's file names have their accents apart, and a keyboard's do not.
 * @param {string} text
 */
export const fold = (text) => text.normalize().toLowerCase();

/** @param {Asset} asset */
export function wordsOf(asset) {
  return (asset.words ??= fold(`${asset.name} ${asset.type} ${formatOf(asset)} ${asset.texture?.usage ?? ''} ${asset.source}`));
}
