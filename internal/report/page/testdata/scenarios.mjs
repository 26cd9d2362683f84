// Uses the pages of samples_test.go, and prints what went wrong in each scenario.
import assert from 'node:assert/strict';
import { browser, complaints, load, page, settle } from './browser.mjs';

const text = (selector) => page.locator(selector).innerText();
const tab = (title) => page.click(`[role=tab]:has-text("${title}")`);
const sortBy = (title) => page.click(`.head button:text-is("${title}")`);
const press = (title) => page.click(`.choice button:text-is("${title}")`);
const search = (query) => page.fill('input', query);

// These wait for rows, which follow a frame after their table.
const names = () => settle().then(() => page.$$eval('.rows b', (all) => all.map((b) => b.textContent)));
const rows = () => settle().then(() => page.$$eval('.rows > div', (all) =>
  all.map((row) => [...row.children].map((cell) => cell.innerText.trim().replace(/\n+/g, ' ')).join('|'))));

// Where the treemap has a pure colour: its share of the canvas, and its middle.
async function patch(channel, tries = 500) {
  await settle();
  const found = await page.$eval('canvas', (canvas, pure) => {
    const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
    copy.drawImage(canvas, 0, 0);
    const { data } = copy.getImageData(0, 0, canvas.width, canvas.height);
    let [n, x, y] = [0, 0, 0];
    for (let i = 0; i < data.length / 4; i++) {
      const lit = data[4 * i + pure];
      if (lit < 60 || data[4 * i] + data[4 * i + 1] + data[4 * i + 2] !== lit) continue;
      n++;
      x += i % canvas.width;
      y += Math.floor(i / canvas.width);
    }
    return { share: (4 * n) / data.length, position: { x: x / n, y: y / n } };
  }, { red: 0, green: 1 }[channel]);
  // A thumbnail is drawn once it has been decoded.
  return found.share || !tries ? found : patch(channel, tries - 1);
}
const near = (got, want) => assert.ok(Math.abs(got / want - 1) < 0.12, `got ${got}, want about ${want}`);

const scenarios = {
  async summary() {
    await load('small');
    assert.match(await text('#summary'), /1\.0 MiB\+100\.0 KiB.*1\.6 MiB.*3 textures\s12,345 triangles\s1 min 15 s of sound/s);
    assert.match(await text('.budgets'), /total\s+25% of 4\.0 MiB\s+texture\s+100\.0 KiB over/);
  },

  async sort() {
    await load('small');
    assert.deepEqual((await rows()).slice(0, 4), [
      'sky.png textures|400.0 KiB|400.0 KiB|texture|rgba8|320×320|lossless||',
      'bark.png textures|300.0 KiB|500.0 KiB|texture|bc7|512×256|41.3 dB||',
      'mesh/Oak levels/wood.gltf|200.0 KiB|190.0 KiB|mesh||||12,345|',
      'wind.wav sounds|100.0 KiB||audio|vorbis||||1 min 15 s',
    ]);
    await sortBy('Name');
    assert.deepEqual(await names(), ['wood.gltf', 'material/bark', 'mesh/Oak', 'wind.wav', 'bark_copy.png', 'bark.png', 'sky.png']);
    await sortBy('PSNR');
    assert.deepEqual((await names()).slice(0, 3), ['bark.png', 'bark_copy.png', 'sky.png']);
    await sortBy('PSNR');
    assert.deepEqual((await names()).slice(0, 3), ['sky.png', 'bark.png', 'bark_copy.png']);
  },

  async search() {
    await load('small');
    await page.keyboard.press('/');
    await page.keyboard.type('BC7 -copy');
    assert.deepEqual(await names(), ['bark.png']);
    await search('no such thing');
    await page.click('text=Show all assets');
    await page.click('.chip:has-text("mesh")');
    assert.deepEqual(await names(), ['mesh/Oak']);
  },

  async treemap() {
    await load('small');
    const sky = await patch('red');
    near(sky.share, 0.88 * 400 / 1002);
    await page.click('canvas', sky);
    assert.equal(await text('#panel h2'), 'sky.png');
    assert.match(await text('.rows [aria-selected=true]'), /sky\.png/);

    await page.click('canvas', { position: { x: 30, y: 10 } });
    assert.deepEqual(await names(), ['sky.png', 'bark.png', 'bark_copy.png']);
    near((await patch('red')).share, 400 / 700);
    await press('GPU');
    near((await patch('green')).share, 1000 / 1400);
    await page.click('.crumbs button >> nth=0');
    assert.equal(await text('.total'), '7 assets · 1.6 MiB');

    await press('Type');
    await page.focus('canvas');
    for (const key of ['ArrowRight', 'ArrowRight', 'Enter']) await page.keyboard.press(key);
    assert.deepEqual(await names(), ['mesh/Oak']);
    await page.keyboard.press('Backspace');
    assert.equal((await names()).length, 7);
  },

  async panel() {
    await load('small');
    await page.focus('.table');
    for (const key of ['ArrowDown', 'ArrowDown']) await page.keyboard.press(key);
    assert.match(await text('#panel dl'), /512\.0 KiB · zstd.*bc7 · sRGB · color.*10 mips · 3 layers.*2048×1024.*art\/bark\.psd.*1\.5 s/s);
    assert.deepEqual((await text('.chain')).split(/\n+/),
      ['//levels:wood', 'wood.gltf', 'listed in the pak', 'material/bark', 'entities[3]', 'bark.png', 'base_color · loaded on demand']);
    assert.match(await text('[aria-label^="Same bytes"]'), /bark_copy\.png/);
    await page.click('[aria-label^="Used by"] .jump');
    assert.match(await text('[aria-label^="Uses"]'), /bark\.png.*detail\.png\s+not in this pak/s);
    await page.keyboard.press('Escape');
    assert.equal(await text('#panel h2'), 'Worth a look');
  },

  async tabs() {
    await load('small');
    await page.focus('[role=tab]');
    for (const want of [
      ['bark.png = textures/bark_copy.png|texture|2|512.0 KiB|512.0 KiB'],
      ['wind.wav sounds|//ui:menu|100.0 KiB|100.0 KiB'],
      ['old.psd art|5.0 MiB', 'notes.txt|12 B'],
      ['bark.png textures|Texture|android, windows|1.5 s'],
      ['sky.png textures|added||400.0 KiB|+400.0 KiB', 'moss.png textures|removed|300.0 KiB||−300.0 KiB'],
    ]) {
      await page.keyboard.press('ArrowRight');
      assert.deepEqual(await rows(), want);
    }
    await search('removed');
    assert.deepEqual(await names(), ['moss.png']);

    await page.selectOption('#platform', 'windows');
    assert.match(await text('#view'), /Nothing to compare with/);
    await tab('Assets');
    assert.deepEqual(await names(), ['wood.gltf', 'material/bark']);
    await page.selectOption('#pak', '//ui:nothing');
    assert.match(await text('#view'), /This pak is empty/);
    await load('none');
    assert.match(await text('main'), /No paks/);
  },

  async themes() {
    await load('small');
    const looks = () => settle().then(() => page.evaluate(() =>
      [getComputedStyle(document.body).backgroundColor, document.querySelector('canvas').toDataURL()]));
    const light = await looks();
    await page.click('#theme');
    (await looks()).forEach((dark, i) => assert.notEqual(dark, light[i]));
  },

  async 'names are only text'() {
    await load('odd');
    assert.equal(await text('#workspace'), '</script><script>window.ran = 1</script>');
    await settle();
    const shown = await page.$$eval('.rows .nameplate', (all) => all.map((plate) => plate.title));
    assert.deepEqual(shown.slice(0, 13), [
      '</script><script>window.ran = 1</script>', `"'><img src=x onerror="window.ran = 1">`, '<!--<script>', '&lt;b&gt;',
      'line‹U+2028›break‹U+000A›‹U+0000›', '__proto__', 'constructor/toString/a', '{{script}}{{data}}${x}`', 'evil‹U+202E›gnp.exe',
      'עברית/صورة.png', 'bad\ufffdbyte', '//#/#', 'long'.repeat(2000),
    ]);
    const harmless = async () => assert.deepEqual(await settle().then(() => page.evaluate(() =>
      [window.ran, document.scripts.length, document.images.length, document.documentElement.scrollWidth <= innerWidth])), [undefined, 2, 0, true]);
    await press('Type');
    await page.focus('.table');
    for (const name of shown) {
      await page.keyboard.press('ArrowDown');
      assert.equal(await page.textContent('.full-name'), name);
    }
    await page.focus('[role=tab]');
    for (const width of [1400, 360]) {
      await page.setViewportSize({ width, height: 1000 });
      for (let i = 0; i < 6; i++) await page.keyboard.press('ArrowRight').then(harmless);
    }
  },

  async 'the policy refuses markup and requests'() {
    await load('none');
    await assert.rejects(page.evaluate(() => { document.body.innerHTML = '<b>'; }), /TrustedHTML/);
    const refused = await page.evaluate(() => new Promise((resolve) => {
      document.addEventListener('securitypolicyviolation', (event) => event.blockedURI === 'data' && resolve(event.effectiveDirective));
      fetch('data:,').then(() => resolve('nothing'), () => {});
    }));
    assert.equal(refused, 'connect-src');
    await settle();
    assert.ok(complaints.splice(0).length, 'the console is not being heard');
  },

  async '50,000 assets'() {
    await load('large');
    assert.match(await text('.total'), /^50,000 assets/);
    await page.focus('.table');
    await page.keyboard.press('End');
    assert.equal((await names()).at(-1), 'zzz.gltf');
    assert.match(await text('#panel'), /Uses \(49,999\)/i);
    const elements = await page.evaluate(() => document.querySelectorAll('*').length);
    assert.ok(elements < 1500, `the page has ${elements} elements`);
    await press('Type');
    await page.focus('canvas');
    for (const key of ['ArrowRight', 'Enter', 'ArrowRight', 'Enter']) await page.keyboard.press(key);
    assert.match(await page.textContent('.crumbs'), /^All assets[a-z]+region\d+$/);
    await press('Folder');
    await search('mesh_31416');
    assert.deepEqual(await names(), ['mesh_31416']);
  },
};

const failures = {};
for (const [name, scenario] of Object.entries(scenarios)) {
  await page.setViewportSize({ width: 1400, height: 1000 });
  await scenario().catch((error) => complaints.push(error.stack));
  failures[name] = complaints.splice(0).join('\n');
}
await browser.close();
console.log(JSON.stringify(failures));
