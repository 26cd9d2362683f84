// A treemap to point at, by mouse or keyboard.

/** @import { Asset, Select } from './types.js' */
/** @import { Group } from './tree.js' */
/** @import { Tile } from './layout.js' */
import { el, fill } from './dom.js';
import { bytes, count, percent } from './format.js';
import { layOut } from './layout.js';
import { nameplate } from './marks.js';
import { paint } from './paint.js';

const arrows = new Map([['ArrowLeft', [-1, 0]], ['ArrowRight', [1, 0]], ['ArrowUp', [0, -1]], ['ArrowDown', [0, 1]]]);

/** @param {HTMLElement} ring @param {Tile | undefined} tile */
function surround(ring, tile) {
  ring.hidden = !tile;
  if (tile) Object.assign(ring.style, { left: `${tile.x}px`, top: `${tile.y}px`, width: `${tile.w}px`, height: `${tile.h}px` });
}

/**
 * Returns the nearest tile that lies wholly to one side of another.
 * @param {Tile[]} tiles
 * @param {Tile} from
 * @param {number[]} direction
 */
function neighbour(tiles, from, [dx, dy]) {
  let [nearest, least] = [from, Infinity];
  for (const tile of tiles) {
    const [x, y] = [tile.x + tile.w / 2 - from.x - from.w / 2, tile.y + tile.h / 2 - from.y - from.h / 2];
    const gap = dx ? x * dx - (tile.w + from.w) / 2 : y * dy - (tile.h + from.h) / 2;
    const distance = 4 * gap + Math.abs(dx ? y : x);
    if (gap > -0.5 && distance < least) [nearest, least] = [tile, distance];
  }
  return nearest;
}

/**
 * @param {(group: Group) => void} zoom
 * @param {Select} select
 */
export function createTreemap(zoom, select) {
  const canvas = el('canvas', {
    tabindex: '0', role: 'application',
    'aria-label': 'Treemap. Arrow keys move, Enter opens, and Backspace goes up. The table below has the same assets.',
  });
  const [pointer, marker] = [el('div', 'ring'), el('div', 'ring selected')];
  const tip = el('div', { class: 'tip', role: 'status' });
  const element = el('div', 'treemap', canvas, marker, pointer, tip);
  /** @type {Tile[]} */
  let tiles = [];
  /** @type {Group | undefined} */
  let top;
  /** @type {Tile | undefined} */
  let current;
  /** @type {Asset | undefined} */
  let marked;
  let queued = 0;

  const draw = () => {
    queued = 0;
    [canvas.width, canvas.height] = [element.clientWidth * devicePixelRatio, element.clientHeight * devicePixelRatio];
    if (!canvas.width || !canvas.height) return;
    // The box may have a fraction of a pixel more, and stretching to it would blur.
    Object.assign(canvas.style, { width: `${element.clientWidth}px`, height: `${element.clientHeight}px` });
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
    pen.scale(devicePixelRatio, devicePixelRatio);
    paint(pen, tiles, drawSoon);
  };
  const drawSoon = () => {
    queued ||= requestAnimationFrame(draw);
  };

  /** @param {Tile | undefined} tile */
  const point = (tile) => {
    current = tile?.kind === 'dust' ? undefined : tile;
    surround(pointer, current);
    tip.hidden = !current;
    if (!current || !top) return;
    const { group, label, kind, x, y, w, h } = current;
    const [first] = group.assets;
    const size = `${bytes(group.size)} · ${percent(group.size, top.size)}`;
    fill(tip, kind === 'asset' ? nameplate(first.name, first.type, first) : el('b', '', label),
      el('small', '', `${kind === 'asset' ? first.type : count(group.assets.length, 'asset')} · ${size}`));
    const below = y + (kind === 'frame' ? 20 : h) + 6;
    const fits = below + tip.offsetHeight < element.clientHeight;
    tip.style.top = `${fits ? below : Math.max(4, y - tip.offsetHeight - 6)}px`;
    tip.style.left = `${Math.max(0, Math.min(x + (w - tip.offsetWidth) / 2, element.clientWidth - tip.offsetWidth))}px`;
  };

  /** @type {Select} */
  const mark = (asset) => {
    marked = asset;
    surround(marker, asset && tiles.findLast((tile) => tile.kind !== 'dust' && tile.group.assets.includes(asset)));
  };

  const arrange = () => {
    tiles = top ? layOut(top, { x: 0, y: 0, w: element.clientWidth, h: element.clientHeight }) : [];
    point(undefined);
    mark(marked);
    drawSoon();
  };

  /** @param {Tile | undefined} tile */
  const open = (tile) => {
    if (!tile || tile.kind === 'dust') return;
    if (tile.kind === 'asset') return select(tile.group.assets[0]);
    const grown = `translate(${tile.x}px, ${tile.y}px) scale(${tile.w / element.clientWidth}, ${tile.h / element.clientHeight})`;
    zoom(tile.group);
    if (!matchMedia('(prefers-reduced-motion)').matches) {
      canvas.animate({ transform: [grown, 'none'] }, { duration: 200, easing: 'cubic-bezier(.2, .8, .2, 1)' });
    }
  };

  /** @param {MouseEvent} event */
  const tileAt = ({ clientX, clientY }) => {
    const box = element.getBoundingClientRect();
    const [px, py] = [clientX - box.left, clientY - box.top];
    return tiles.findLast(({ x, y, w, h, kind }) => kind !== 'dust' && px >= x && px < x + w && py >= y && py < y + h);
  };
  canvas.addEventListener('pointermove', (event) => {
    const tile = tileAt(event);
    if (tile !== current) point(tile);
  });
  canvas.addEventListener('pointerleave', () => point(undefined));
  canvas.addEventListener('blur', () => point(undefined));
  canvas.addEventListener('click', (event) => open(tileAt(event)));
  canvas.addEventListener('keydown', (event) => {
    const direction = arrows.get(event.key);
    const outer = tiles.filter((tile) => tile.depth === 0 && tile.kind !== 'dust');
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (direction) point(current ? neighbour(outer, current, direction) : outer[0]);
    else if (event.key === 'Enter' || event.key === ' ') open(current);
    else if (event.key === 'Backspace' && top?.parent) zoom(top.parent);
    else return;
    event.preventDefault();
  });
  new ResizeObserver(arrange).observe(element);
  element.addEventListener('themechange', drawSoon);

  return {
    element,
    mark,
    /** @param {Group} group */
    show(group) {
      top = group;
      arrange();
    },
  };
}
