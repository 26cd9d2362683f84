// Chooses the pak, the tab and the theme, and ties the rest together.

/** @import { Asset, OpenPak, Select, View } from './types.js' */
import { assetsView } from './assets.js';
import { openPak, report } from './data.js';
import { button, byId, el, emptyState, fill, visible } from './dom.js';
import { number } from './format.js';
import { changesView, cooksView, duplicatesOf, duplicatesView, sharedOf, sharedView, unusedView } from './lists.js';
import { describe, highlights } from './panel.js';
import { summary } from './summary.js';

const pakLabels = [...new Set(report.paks.map(({ label }) => label))];

/** @type {{title: string, view: (open: OpenPak, select: Select) => View, count?: (open: OpenPak) => number}[]} */
const tabs = [
  { title: 'Assets', view: assetsView },
  { title: 'Duplicates', view: duplicatesView, count: (open) => duplicatesOf(open).length },
  ...(pakLabels.length > 1 ? [{ title: 'In several paks', view: sharedView, count: (/** @type {OpenPak} */ open) => sharedOf(open).length }] : []),
  { title: 'Unused sources', view: unusedView, count: () => report.unused.length },
  { title: 'Slowest cooks', view: cooksView },
  { title: 'Changes', view: changesView, count: ({ pak }) => pak.change?.assets.length ?? 0 },
];

/** @type {OpenPak} */
let shownPak;
/** @type {Asset | undefined} */
let selected;
let shownTab = 0;
/** @type {View[]} the tabs that have been opened, which keep their search, order and zoom */
let views = [];

/** @type {Select} */
function selectAsset(asset) {
  const panel = byId('panel');
  const hadFocus = panel.contains(document.activeElement);
  selected = asset;
  fill(panel, ...(asset ? describe(shownPak, asset, selectAsset) : highlights(shownPak, selectAsset)));
  panel.classList.toggle('open', Boolean(asset));
  panel.scrollTop = 0;
  if (hadFocus) (asset ? panel.querySelector('h2') : byId('view'))?.focus({ preventScroll: true });
  views[shownTab].mark?.(asset);
}

/** @param {number} index */
function showTab(index) {
  shownTab = index;
  byId('tabs').querySelectorAll('button').forEach((tab, i) => {
    tab.setAttribute('aria-selected', String(i === index));
    tab.tabIndex = i === index ? 0 : -1;
  });
  byId('view').setAttribute('aria-label', tabs[index].title);
  fill(byId('view'), (views[index] ??= tabs[index].view(shownPak, selectAsset)).element);
  views[index].mark?.(selected);
}

/** @param {string} id @param {string[]} values @param {string} current */
function offer(id, values, current) {
  const menu = /** @type {HTMLSelectElement} */ (byId(id));
  fill(menu, ...values.map((value) => el('option', '', value)));
  menu.selectedIndex = values.indexOf(current);
  menu.disabled = values.length < 2;
}

/** @param {string} label */
const paksOf = (label) => report.paks.filter((pak) => pak.label === label);

/** @param {import('./types.js').Pak} pak */
function showPak(pak) {
  const name = selected?.name;
  [shownPak, views, selected] = [openPak(report.paks.indexOf(pak)), [], undefined];
  document.title = visible(`${pak.label} for ${pak.platform} · abuild report`);
  offer('pak', pakLabels, pak.label);
  offer('platform', paksOf(pak.label).map(({ platform }) => platform), pak.platform);
  fill(byId('summary'), ...summary(shownPak));
  fill(byId('tabs'), ...tabs.map(({ title, count }, i) => {
    const n = count?.(shownPak) ?? 0;
    return button({ role: 'tab' }, () => showTab(i), title, n > 0 && el('small', '', number(n)));
  }));
  fill(byId('footer'), [pak.path, report.config && `config ${report.config}`, `abuild ${report.version}`].filter(Boolean).join(' · '));
  showTab(shownTab);
  selectAsset(name === undefined ? undefined : shownPak.byName.get(name));
}

/** @param {boolean} dark */
function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? 'dark' : 'light';
  byId('theme').setAttribute('aria-pressed', String(dark));
  views[0]?.element.querySelector('.treemap')?.dispatchEvent(new Event('themechange'));
}

function listen() {
  /** @param {string} id */
  const chosenIn = (id) => /** @type {HTMLSelectElement} */ (byId(id)).selectedIndex;
  byId('pak').addEventListener('change', () => {
    const paks = paksOf(pakLabels[chosenIn('pak')]);
    showPak(paks.find(({ platform }) => platform === shownPak.pak.platform) ?? paks[0]);
  });
  byId('platform').addEventListener('change', () => showPak(paksOf(shownPak.pak.label)[chosenIn('platform')]));
  byId('tabs').addEventListener('keydown', ({ key }) => {
    if (key !== 'ArrowLeft' && key !== 'ArrowRight') return;
    showTab((shownTab + (key === 'ArrowLeft' ? tabs.length - 1 : 1)) % tabs.length);
    byId('tabs').querySelectorAll('button')[shownTab].focus();
  });
  document.addEventListener('keydown', (event) => {
    if (event.target instanceof HTMLInputElement || event.ctrlKey || event.metaKey) return;
    if (event.key === 'Escape') selectAsset(undefined);
    if (event.key === '/') {
      event.preventDefault();
      byId('view').querySelector('input')?.select();
    }
  });
}

const systemIsDark = matchMedia('(prefers-color-scheme: dark)');
systemIsDark.addEventListener('change', () => setTheme(systemIsDark.matches));
byId('theme').addEventListener('click', () => setTheme(document.documentElement.dataset.theme !== 'dark'));
setTheme(systemIsDark.matches);
fill(byId('workspace'), report.workspace);
if (report.paks.length) {
  listen();
  showPak(report.paks.reduce((fullest, pak) => (pak.rows.length > fullest.rows.length ? pak : fullest)));
} else {
  byId('pickers').hidden = true;
  fill(byId('main'), emptyState('No paks', 'Name a ', el('code', '', 'pak'), ' target to report on.'));
}
