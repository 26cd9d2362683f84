// What data.go writes, and what data.js makes of it. Package report says what each field means.

/**
 * @typedef {object} Report
 * @property {string} version
 * @property {string} workspace
 * @property {string} config
 * @property {Pak[]} paks
 * @property {Duplicate[]} duplicates
 * @property {Shared[]} shared
 * @property {Source[]} unused
 * @property {Cook[]} cooks
 * @property {{kind: string, count: number, seconds: number}[]} cook_kinds
 * @property {string[]} thumbnails data: URLs
 * @property {string[]} strings what the text in a row counts into
 */

/**
 * @typedef {object} Pak
 * @property {string} label
 * @property {string} platform
 * @property {string} path
 * @property {number} size
 * @property {number} gpu_size
 * @property {string[]} bases
 * @property {Budget[]} budgets
 * @property {number[][]} rows one for each asset
 * @property {{against: string, old_size: number, assets: Changed[]}} [change]
 */

/** @typedef {{of: string, limit: number, used: number}} Budget */
/** @typedef {{pak: number, type: string, names: string[], size: number, wasted: number}} Duplicate */
/** @typedef {{name: string, type: string, paks: number[], stored_size: number, wasted: number}} Shared */
/** @typedef {{path: string, size: number}} Source */
/** @typedef {{subject: string, label: string, kind: string, seconds: number, paks: number[] | null}} Cook */
/** @typedef {{name: string, type: string, status: string, old_stored_size: number, stored_size: number}} Changed */

/**
 * @typedef {object} Asset
 * @property {string} name
 * @property {string} type
 * @property {string} source
 * @property {number} size
 * @property {number} disk 0 for a copy, which adds nothing to the file
 * @property {number} gpu
 * @property {string} compression
 * @property {string} sameAs
 * @property {string} parent
 * @property {string} mode
 * @property {string} where
 * @property {number} cookSeconds
 * @property {number} duration
 * @property {string[]} uses
 * @property {Texture} [texture]
 * @property {{triangles: number, vertices: number, submeshes: number, lods: number}} [mesh]
 * @property {{format: string, sampleRate: number, channels: number}} [audio]
 * @property {string} [words] what a search looks in, once there has been one
 */

/**
 * @typedef {object} Texture
 * @property {string} format
 * @property {string} usage
 * @property {number} width
 * @property {number} height
 * @property {number} sourceWidth
 * @property {number} sourceHeight
 * @property {number} mips
 * @property {number} layers
 * @property {number} faces
 * @property {boolean} srgb
 * @property {boolean} alpha
 * @property {number} psnr Infinity if lossless, and 0 if unknown
 * @property {string} thumbnail a data: URL, or empty
 */

/**
 * The pak that the page shows.
 * @typedef {object} OpenPak
 * @property {Pak} pak
 * @property {number} index in Report.paks
 * @property {Asset[]} assets
 * @property {Map<string, Asset>} byName
 */

/** @typedef {'disk' | 'gpu'} Measure */
/** @typedef {{x: number, y: number, w: number, h: number}} Rect */
/** @typedef {(asset: Asset | undefined) => void} Select */

/**
 * What lies under one tab.
 * @typedef {object} View
 * @property {HTMLElement} element
 * @property {Select} [mark] shows which asset is selected
 */

/** @typedef {Node | string | false | undefined} Child */

export const measures = /** @type {const} */ ([['disk', 'Disk'], ['gpu', 'GPU']]);
