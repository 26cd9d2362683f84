// Where a treemap's tiles go.

/** @import { Rect } from './types.js' */
/** @import { Group } from './tree.js' */
import { childrenOf } from './tree.js';

/**
 * A frame has other tiles inside it. Dust stands for all that is too small to draw, of which group is the largest.
 * @typedef {Rect & {group: Group, label: string, kind: 'asset' | 'frame' | 'closed' | 'dust', depth: number}} Tile
 */

export const frameHeader = 21;
const smallestArea = 40;

/**
 * Lays sizes in strips, each as long as keeps its tiles nearest to squares.
 * @param {number[]} sizes positive
 * @param {Rect} within
 */
export function squarify(sizes, within) {
  let { x, y, w, h } = within;
  const scale = (w * h) / sizes.reduce((a, b) => a + b, 0);
  /** @type {Rect[]} */
  const rects = [];
  for (let start = 0, end = 0; start < sizes.length; start = end) {
    const side = Math.min(w, h);
    let area = 0;
    for (let best = Infinity, low = Infinity, high = 0; end < sizes.length; end++) {
      const thickness = (area + sizes[end] * scale) / side;
      const square = thickness * thickness;
      [low, high] = [Math.min(low, sizes[end]), Math.max(high, sizes[end])];
      const worst = Math.max((high * scale) / square, square / (low * scale));
      if (worst > best) break;
      best = worst;
      area += sizes[end] * scale;
    }
    const thickness = area / side;
    const upright = w >= h;
    for (let i = start, along = 0; i < end; i++) {
      const length = (sizes[i] * scale) / thickness;
      rects.push(upright ? { x, y: y + along, w: thickness, h: length } : { x: x + along, y, w: length, h: thickness });
      along += length;
    }
    if (upright) [x, w] = [x + thickness, w - thickness];
    else [y, h] = [y + thickness, h - thickness];
  }
  return rects;
}

/**
 * Returns a group's tiles, each before those inside it. The area bounds how many there are.
 * @param {Group} top
 * @param {Rect} area
 */
export function layOut(top, area) {
  /** @type {Tile[]} */
  const tiles = [];
  /** @param {Group} parent @param {Rect} within @param {number} depth */
  const place = (parent, within, depth) => {
    const children = childrenOf(parent);
    const least = (smallestArea * parent.size) / (within.w * within.h);
    const sizes = [];
    let dust = parent.size;
    for (const { size } of children) {
      if (size < least) break;
      sizes.push(size);
      dust -= size;
    }
    const drawn = sizes.length;
    if (dust > 0) sizes.push(dust);
    squarify(sizes, within).forEach((rect, i) => {
      let group = children[i];
      if (i === drawn) return tiles.push({ ...rect, group, label: '', kind: 'dust', depth });
      // A folder with only one thing in it would be a frame around a frame.
      let label = group.label;
      while (parent.divide === 'folder' && group.assets.length > 1 && childrenOf(group).length === 1) {
        label += group.key.slice(-1) + childrenOf(group)[0].label;
        group = childrenOf(group)[0];
      }
      if (group.assets.length === 1 && parent.divide !== 'type') {
        const { name } = group.assets[0];
        label = parent.divide === 'flat' ? name.slice(name.lastIndexOf('/') + 1) : name.slice(parent.offset);
        return tiles.push({ ...rect, group, label, kind: 'asset', depth });
      }
      const open = rect.w >= 64 && rect.h >= frameHeader + 30 &&
        childrenOf(group)[0].size * (rect.w - 6) * (rect.h - frameHeader - 3) >= smallestArea * group.size;
      tiles.push({ ...rect, group, label, kind: open ? 'frame' : 'closed', depth });
      const inside = { x: rect.x + 3, y: rect.y + frameHeader, w: rect.w - 6, h: rect.h - frameHeader - 3 };
      return open && place(group, inside, depth + 1);
    });
  };
  if (top.size > 0 && area.w > 0 && area.h > 0) place(top, area, 0);
  return tiles;
}
