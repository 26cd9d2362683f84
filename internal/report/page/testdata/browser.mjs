// Starts Chromium for a script whose arguments are playwright-core, chromium and a folder of pages.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

const [playwright, executablePath, folder] = process.argv.slice(2);

export const browser = await createRequire(import.meta.url)(playwright).chromium.launch({
  executablePath,
  chromiumSandbox: process.getuid?.() !== 0,
  args: ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update', '--disable-sync',
    // The rest only save processor time.
    '--disable-software-rasterizer', '--disable-smooth-scrolling', '--renderer-process-limit=1'],
  timeout: 180_000,
});

export const page = await browser.newPage({ viewport: { width: 1400, height: 1000 }, reducedMotion: 'reduce', offline: true });
page.setDefaultTimeout(60_000);

// Whatever a page should never do.
export const complaints = [];
page.on('console', (message) => complaints.push(`console: ${message.text()}`));
page.on('pageerror', (error) => complaints.push(`error: ${error.stack}`));
page.on('request', (request) => {
  if (!request.isNavigationRequest() && !request.url().startsWith('data:')) complaints.push(`request: ${request.url()}`);
});

export const load = (name) => page.goto(pathToFileURL(join(folder, `${name}.html`)).href);

// The first frame lays out, the second draws, and the third follows that.
export const settle = () => page.evaluate(async () => {
  for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame);
});
