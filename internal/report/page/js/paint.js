// Draws a treemap's tiles.

/** @import { Tile } from './layout.js' */
import { visible } from './dom.js';
import { bytes, count } from './format.js';
import { frameHeader } from './layout.js';
import { hueOf, iconOf, isTiny } from './marks.js';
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
 * Covers a tile with the middle of a picture. A thumbnail enlarged too far would pass for
 * a badly cooked texture, so a large tile has the whole of it on a wash of its colours.
 * @param {CanvasRenderingContext2D} pen whose fill is the checkerboard
 * @param {HTMLImageElement} image
 * @param {number[]} box
 */
function cover(pen, image, [x, y, w, h]) {
  const { naturalWidth: width, naturalHeight: height } = image;
  const scale = Math.max(w / width, h / height);
  /** @param {number} by @returns {[number, number, number, number]} */
  const centred = (by) => [x + (w - width * by) / 2, y + (h - height * by) / 2, width * by, height * by];
  if (scale <= 3 || Math.min(w, h) < 120) return pen.drawImage(image, ...centred(scale));
  const wash = new OffscreenCanvas(2, 2);
  const small = /** @type {OffscreenCanvasRenderingContext2D} */ (wash.getContext('2d'));
  [small.fillStyle, small.imageSmoothingQuality] = ['#888', 'high'];
  small.fillRect(0, 0, 2, 2);
  small.drawImage(image, 0, 0, 2, 2);
  const inner = centred(Math.min(256 / Math.max(width, height), (w - 24) / width, (h - 48) / height));
  pen.save();
  pen.imageSmoothingEnabled = true;
  pen.drawImage(wash, x, y, w, h);
  [pen.shadowColor, pen.shadowBlur] = ['#0007', 14];
  pen.fillRect(inner[0] + 1, inner[1] + 1, inner[2] - 2, inner[3] - 2);
  pen.restore();
  pen.drawImage(image, ...inner);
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

/** @typedef {{dark: boolean, ink: string, bold: string, plain: string, board: CanvasPattern}} Style */

/**
 * Writes a name, and the size beside it if there is room.
 * @param {CanvasRenderingContext2D} pen @param {Style} style @param {Tile} tile @param {number[]} line its start and width
 */
function caption(pen, style, { label, group }, [x, y, w]) {
  pen.font = style.bold;
  const used = write(pen, label, x + 6, y, w - 10) + 14;
  [pen.globalAlpha, pen.font] = [0.75, style.plain];
  if (w - used > 62) write(pen, bytes(group.size), x + used, y, w - used);
  pen.globalAlpha = 1;
}

/**
 * Fills the current path with a thumbnail.
 * @param {CanvasRenderingContext2D} pen @param {Style} style @param {Tile} tile @param {number[]} box
 * @param {HTMLImageElement} image
 */
function paintPicture(pen, style, tile, box, image) {
  const [x, y, w, h] = box;
  pen.fillStyle = style.board;
  pen.fill();
  pen.clip();
  pen.imageSmoothingEnabled = !isTiny(tile.group.assets[0]);
  cover(pen, image, box);
  if (w < 48 || h < 48) return;
  pen.fillStyle = '#111317b0';
  pen.fillRect(x, y + h - 18, w, 18);
  pen.fillStyle = '#fff';
  caption(pen, style, tile, [x, y + h - 9, w]);
}

/**
 * Fills the current path with the colour of a type.
 * @param {CanvasRenderingContext2D} pen @param {Style} style @param {Tile} tile @param {number[]} box
 */
function paintPlain(pen, { dark, bold, plain }, { group, label, kind }, [x, y, w, h]) {
  const type = mainType(group);
  const hue = hueOf(type);
  const fade = kind === 'asset' ? 0 : 6;
  pen.fillStyle = dark ? `hsl(${hue} 38% ${35 - fade}%)` : `hsl(${hue} 60% ${77 + fade}%)`;
  pen.fill();
  const siblings = kind === 'dust' && group.parent ? childrenOf(group.parent) : undefined;
  const title = siblings ? count(siblings.length - siblings.indexOf(group), 'smaller item') : label;
  const ink = `hsl(${hue} 60% ${dark ? 95 : 14}%)`;
  [pen.fillStyle, pen.font] = [ink, bold];
  if (w < 44 && w >= 16 && h >= 64) {
    pen.translate(x + w / 2, y + 6);
    pen.rotate(Math.PI / 2);
    write(pen, title, 0, 0, h - 10);
  }
  if (w < 44 || h < 20) return;
  write(pen, title, x + 6, y + 11, w - 10);
  pen.font = plain;
  if (h >= 36 && w >= 62 && !siblings) write(pen, bytes(group.size), x + 6, y + 25, w - 8);
  if (kind === 'asset' && w >= 64 && h >= 72) {
    const scale = Math.min(w - 24, h - 44, 56) / 24;
    pen.translate(x + w - 24 * scale - 5, y + h - 24 * scale - 5);
    pen.scale(scale, scale);
    Object.assign(pen, { strokeStyle: ink, globalAlpha: 0.22, lineWidth: 1.3, lineJoin: 'round', lineCap: 'round' });
    pen.stroke(new Path2D(iconOf(type)));
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Tile[]} tiles
 * @param {() => void} again is called when there is more to draw
 */
export function paint(pen, tiles, again) {
  const { color, fontFamily, colorScheme } = getComputedStyle(pen.canvas);
  const dark = colorScheme === 'dark';
  const style = { dark, ink: color, bold: `600 11px ${fontFamily}`, plain: `11px ${fontFamily}`, board: checkerboard(pen, dark) };
  pen.textBaseline = 'middle';
  for (const tile of tiles) {
    const gap = Math.min(tile.w, tile.h) > 14 ? 2 : 1;
    const [x, y] = [Math.round(tile.x) + gap - 1, Math.round(tile.y) + gap - 1];
    const [w, h] = [Math.max(1, Math.round(tile.x + tile.w) - 1 - x), Math.max(1, Math.round(tile.y + tile.h) - 1 - y)];
    const url = tile.kind === 'asset' && w >= 12 && h >= 12 && tile.group.assets[0].texture?.thumbnail;
    const image = url && readyImage(url, again);
    pen.save();
    pen.beginPath();
    pen.roundRect(x, y, w, h, gap < 2 ? 0 : tile.kind === 'frame' ? 6 : 3);
    if (tile.kind === 'frame') {
      pen.fillStyle = dark ? '#ffffff10' : '#4a3c140e';
      pen.fill();
      pen.fillStyle = style.ink;
      caption(pen, style, tile, [x, y + frameHeader / 2, w]);
    } else if (image) {
      paintPicture(pen, style, tile, [x, y, w, h], image);
    } else {
      paintPlain(pen, style, tile, [x, y, w, h]);
    }
    pen.restore();
  }
}
