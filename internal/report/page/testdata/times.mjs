// Prints the milliseconds from each action on the large page to the end of the next frame: the median of five.
import { browser, complaints, load, page, settle } from './browser.mjs';

const runs = [];
for (let i = 0; i < 5; i++) {
  await load('large');
  await settle();
  runs.push(await page.evaluate(async () => {
    const times = { open: performance.now() };
    const $ = (selector) => document.querySelector(selector);
    const key = (selector, name) => $(selector).dispatchEvent(new KeyboardEvent('keydown', { key: name }));
    const type = (query) => Object.assign($('input'), { value: query }).dispatchEvent(new Event('input'));
    const actions = {
      scroll: () => $('.table').scrollTo(0, 1e6),
      select: () => key('.table', 'ArrowDown'),
      search: () => type('r'),
      zoom: () => [key('canvas', 'ArrowRight'), key('canvas', 'Enter')],
      unzoom: () => key('canvas', 'Backspace'),
      sort: () => $('.head button').click(),
    };
    for (const [name, action] of Object.entries(actions)) {
      await new Promise((resolve) => setTimeout(resolve, 300));
      const start = performance.now();
      action();
      await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
      times[name] = performance.now() - start;
    }
    return times;
  }));
}
await browser.close();
if (complaints.length) throw new Error(complaints.join('\n'));
const median = (name) => runs.map((run) => run[name]).sort((a, b) => a - b)[2];
console.log(JSON.stringify(Object.fromEntries(Object.keys(runs[0]).map((name) => [name, median(name)]))));
