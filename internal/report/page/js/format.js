/** @import { Texture } from './types.js' */

const grouped = new Intl.NumberFormat('en');

/** @param {number} n */
export const number = (n) => grouped.format(n);

/** @param {number} n @param {string} noun that takes an s */
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? '' : 's'}`;

/**
 * Writes a size as the command line does.
 * @param {number} n
 */
export function bytes(n) {
  if (n < 1024) return `${n} B`;
  let value = n / 1024;
  let unit = 0;
  for (; value >= 1023.95 && unit < 3; unit++) value /= 1024;
  return `${value.toFixed(1)} ${'KMGT'[unit]}iB`;
}

/** @param {number} n */
export const signedBytes = (n) => (n > 0 ? '+' : n < 0 ? '−' : '') + bytes(Math.abs(n));

/** @param {number} s */
export function seconds(s) {
  if (s < 0.9995) return `${Math.round(s * 1000)} ms`;
  if (s < 59.95) return `${s.toFixed(1)} s`;
  const whole = Math.round(s);
  return `${Math.floor(whole / 60)} min ${whole % 60} s`;
}

/** @param {number} part @param {number} whole */
export function percent(part, whole) {
  const share = whole ? (100 * part) / whole : 0;
  return share > 0 && share < 0.1 ? '<0.1%' : `${share.toFixed(share > 0 && share < 9.95 ? 1 : 0)}%`;
}

/** @param {number} psnr */
export const decibels = (psnr) => (psnr === Infinity ? 'lossless' : psnr ? `${psnr.toFixed(1)} dB` : '');

/** @param {Texture} texture */
export const pixels = (texture) => `${texture.width}×${texture.height}`;

/**
 * Returns where a name is, and what it is called there. A part of a file is in the file.
 * @param {string} name
 * @returns {[string, string]}
 */
export function splitName(name) {
  const hash = name.indexOf('#');
  const inPart = hash >= 0 && name.includes('/', hash);
  const cut = inPart ? hash : name.lastIndexOf('/', hash < 0 ? Infinity : hash);
  return cut <= 0 || cut === name.length - 1 ? ['', name] : [name.slice(0, cut), name.slice(cut + 1)];
}

/** @template T @param {T[]} list @param {(item: T) => number} of */
export const sum = (list, of) => list.reduce((total, item) => total + of(item), 0);

/** @template T @param {T[]} list @param {(item: T) => number} of */
export const most = (list, of) => list.reduce((largest, item) => Math.max(largest, of(item)), 0);
