// How a type and an asset look, wherever they appear.

/** @import { Asset, Child } from './types.js' */
import { el } from './dom.js';
import { splitName } from './format.js';

/** @type {Map<string, [hue: number, icon: string]>} */
const looks = new Map([
  ['texture', [36, 'M4 5h16v14H4zM4 16l5-5 4 4 2-2 5 5M15.5 9h.01']],
  ['mesh', [212, 'M12 3l8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9']],
  ['audio', [338, 'M4 10v4M8 7v10M12 4v16M16 8v8M20 11v2']],
  ['prefab', [152, 'M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM17 14v6M14 17h6']],
  ['collider', [262, 'M12 3l9 7-3.5 10h-11L3 10zM12 3L6.5 20 21 10']],
  ['clip', [184, 'M8 5l11 7-11 7z']],
  ['material', [12, 'M12 4a8 8 0 100 16 8 8 0 000-16zM8 11a4 4 0 013-3']],
  ['level', [96, 'M3 19l6-12 4 7 2-3 6 8z']],
  ['shader', [296, 'M9 7l-5 5 5 5M15 7l5 5-5 5']],
  ['skeleton', [58, 'M12 3v11M5 8h14M12 14l-5 7M12 14l5 7']],
]);
const fileIcon = 'M6 3h8l4 4v14H6zM9 12h6M9 16h6';

/** @param {string} type */
export function hueOf(type) {
  const known = looks.get(type);
  if (known) return known[0];
  let hash = 0;
  for (let i = 0; i < type.length; i++) hash = (hash * 31 + type.charCodeAt(i)) % 360;
  return hash;
}

/** @template {HTMLElement} E @param {E} element @param {string} type */
export function tinted(element, type) {
  element.style.setProperty('--hue', String(hueOf(type)));
  return element;
}

/** @param {string} type */
export const iconOf = (type) => looks.get(type)?.[1] ?? fileIcon;

/** @param {string} type */
export const typeTag = (type) => tinted(el('span', 'tag', type), type);

/**
 * A texture this small is likely pixel art, which smoothing would spoil.
 * @param {Asset} asset
 */
export const isTiny = ({ texture }) => texture !== undefined && Math.max(texture.width, texture.height) <= 32;

/**
 * A thumbnail on a checkerboard, or else the type's icon.
 * @param {string} type
 * @param {Asset} [asset]
 */
export function picture(type, asset) {
  if (asset?.texture?.thumbnail) {
    const image = el('img', { alt: '', class: isTiny(asset) ? 'crisp' : '' });
    image.src = asset.texture.thumbnail;
    return el('span', 'picture checker', image);
  }
  const space = 'http://www.w3.org/2000/svg';
  const svg = document.createElementNS(space, 'svg');
  svg.setAttribute('viewBox', '0 0 24 24');
  svg.appendChild(document.createElementNS(space, 'path')).setAttribute('d', iconOf(type));
  return tinted(el('span', { class: 'picture icon', 'aria-hidden': 'true' }, svg), type);
}

/**
 * A picture, a name, and in small print where it is.
 * @param {string} name
 * @param {string} type
 * @param {Asset} [asset]
 * @param {Child} [note] takes the place of the folder
 */
export function nameplate(name, type, asset, note) {
  const [place, own] = splitName(name);
  const lines = el('span', 'lines', el('b', '', own), el('small', '', note || place));
  return el('span', { class: 'nameplate', title: name }, picture(type, asset), lines);
}
