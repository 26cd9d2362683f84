// Draws a treemap's tiles.

/** @import { Tile } from './layout.js' */
import { visible } from './dom.js';
import { bytes, count } from './format.js';
import { frameHeader } from './layout.js';
import { hueOf, iconOf } from './marks.js';
import { childrenOf, mainType } from './tree.js';

/** @type {Map<string, HTMLImageElement>} */
const images = new Map();

/**
 * @param {string} url
 * @param {() => void} loaded is called when a picture that was not ready is
 */
function readyImage(url, loaded) {
  let image = images.get(url);
  if (!image) {
    images.set(url, (image = new Image()));
    image.src = url;
  }
  if (!image.complete) image.addEventListener('load', loaded, { once: true });
  return image.complete && image.naturalWidth > 0 ? image : undefined;
}

/**
 * Writes as much of a text as fits, and returns its width.
 * @param {CanvasRenderingContext2D} pen
 * @param {string} text
 * @param {number} x
 * @param {number} y
 * @param {number} room
 */
function write(pen, text, x, y, room) {
  const letters = [...visible(text.slice(0, 400))];
  let shown = letters.join('');
  let width = pen.measureText(shown).width;
  for (let keep = letters.length; width > room; width = pen.measureText(shown).width) {
    keep = Math.min(keep - 1, Math.floor((keep * room) / width));
    if (keep < 2) return 0;
    shown = `${letters.slice(0, keep).join('')}…`;
  }
  pen.fillText(shown, x, y);
  return width;
}

/**
 * Covers a tile with the middle of a picture.
 * @param {CanvasRenderingContext2D} pen
 * @param {HTMLImageElement} image
 * @param {number[]} box
 */
function cover(pen, image, [x, y, w, h]) {
  const scale = Math.max(w / image.naturalWidth, h / image.naturalHeight);
  const [sw, sh] = [w / scale, h / scale];
  pen.drawImage(image, (image.naturalWidth - sw) / 2, (image.naturalHeight - sh) / 2, sw, sh, x, y, w, h);
}

/** @param {CanvasRenderingContext2D} pen @param {boolean} dark */
function checkerboard(pen, dark) {
  const board = new OffscreenCanvas(12, 12);
  const squares = /** @type {OffscreenCanvasRenderingContext2D} */ (board.getContext('2d'));
  squares.fillStyle = dark ? '#33373f' : '#f1f1ee';
  squares.fillRect(0, 0, 12, 12);
  squares.fillStyle = dark ? '#454a54' : '#d8d8d4';
  squares.fillRect(0, 0, 6, 6);
  squares.fillRect(6, 6, 6, 6);
  return /** @type {CanvasPattern} */ (pen.createPattern(board, 'repeat'));
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Tile[]} tiles
 * @param {() => void} again is called when there is more to draw
 */
export function paint(pen, tiles, again) {
  const { color, fontFamily, colorScheme } = getComputedStyle(pen.canvas);
  const dark = colorScheme === 'dark';
  const board = checkerboard(pen, dark);
  const [bold, plain] = [`600 11px ${fontFamily}`, `11px ${fontFamily}`];
  pen.textBaseline = 'middle';
  for (const { group, label, kind, ...tile } of tiles) {
    const gap = Math.min(tile.w, tile.h) > 14 ? 2 : 1;
    const [x, y] = [Math.round(tile.x) + gap / 2, Math.round(tile.y) + gap / 2].map(Math.floor);
    const w = Math.max(1, Math.round(tile.x + tile.w) - Math.round(tile.x) - gap);
    const h = Math.max(1, Math.round(tile.y + tile.h) - Math.round(tile.y) - gap);
    pen.beginPath();
    pen.roundRect(x, y, w, h, gap < 2 ? 0 : kind === 'frame' ? 6 : 3);
    if (kind === 'frame') {
      pen.fillStyle = dark ? '#ffffff12' : '#2a251a10';
      pen.fill();
      [pen.fillStyle, pen.font] = [color, bold];
      const used = write(pen, label, x + 6, y + frameHeader / 2, w - 12) + 14;
      [pen.globalAlpha, pen.font] = [0.7, plain];
      if (w - used > 62) write(pen, bytes(group.size), x + used, y + frameHeader / 2, w - used);
      pen.globalAlpha = 1;
      continue;
    }

    const type = mainType(group);
    const hue = hueOf(type);
    const url = kind === 'asset' && w >= 12 && h >= 12 && group.assets[0].texture?.thumbnail;
    const image = url ? readyImage(url, again) : undefined;
    const shade = (kind === 'asset' ? 0 : 7) * (dark ? -1 : 1);
    pen.fillStyle = image ? board : dark ? `hsl(${hue} 40% ${37 + shade}%)` : `hsl(${hue} 62% ${77 + shade}%)`;
    pen.fill();
    const labelled = w >= 48 && h >= (image ? 44 : 20);
    if (image) {
      pen.save();
      pen.clip();
      cover(pen, image, [x, y, w, h]);
      if (labelled) {
        const scrim = pen.createLinearGradient(0, y, 0, y + 48);
        scrim.addColorStop(0, '#000000b8');
        scrim.addColorStop(1, '#00000000');
        pen.fillStyle = scrim;
        pen.fillRect(x, y, w, 48);
      }
      pen.restore();
    }
    if (!labelled) continue;

    const ink = image ? '#fff' : `hsl(${hue} 60% ${dark ? 95 : 14}%)`;
    const siblings = kind === 'dust' && group.parent ? childrenOf(group.parent) : undefined;
    const title = siblings ? count(siblings.length - siblings.indexOf(group), 'smaller item') : label;
    [pen.fillStyle, pen.font] = [ink, bold];
    write(pen, title, x + 6, y + 11, w - 10);
    pen.font = plain;
    if (h >= 36 && !siblings && w >= 62) write(pen, bytes(group.size), x + 6, y + 25, w - 8);
    if (!image && kind === 'asset' && w >= 64 && h >= 72) {
      const scale = Math.min(w - 24, h - 44, 56) / 24;
      pen.save();
      pen.translate(x + w - 24 * scale - 5, y + h - 24 * scale - 5);
      pen.scale(scale, scale);
      Object.assign(pen, { strokeStyle: ink, globalAlpha: 0.22, lineWidth: 1.3, lineJoin: 'round', lineCap: 'round' });
      pen.stroke(new Path2D(iconOf(type)));
      pen.restore();
    }
  }
}
