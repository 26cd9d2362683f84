// The folders of a treemap. A group is divided only when it is drawn or entered.

/** @import { Asset, Measure } from './types.js' */

/**
 * @typedef {object} Group
 * @property {string} key tells it from its siblings, whatever the search
 * @property {string} label
 * @property {Asset[]} assets
 * @property {number} size
 * @property {'type' | 'folder' | 'flat' | 'leaf'} divide
 * @property {number} offset how much of each name the groups above have used
 * @property {Measure} measure
 * @property {boolean} [nested] whether types are divided by folder in turn
 * @property {Group} [parent]
 * @property {Group[]} [children]
 */

/**
 * @param {Asset[]} assets
 * @param {'type' | 'folder'} divide
 * @param {Measure} measure
 * @param {boolean} [nested]
 * @returns {Group}
 */
export function rootGroup(assets, divide, measure, nested) {
  let size = 0;
  for (const asset of assets) size += asset[measure];
  return { key: '', label: 'All assets', assets, size, divide, offset: 0, measure, nested };
}

/**
 * Returns where a name's next folder or file ends, past its / or #, or 0 if nothing follows one.
 * @param {string} name
 * @param {number} offset
 */
function segmentEnd(name, offset) {
  for (let i = offset + 1; i < name.length - 1; i++) {
    if (name[i] === '/' || name[i] === '#') return i + 1;
  }
  return 0;
}

/**
 * Returns what a group holds, the largest first.
 * @param {Group} parent
 */
export function childrenOf(parent) {
  if (parent.children) return parent.children;
  const { divide, offset, measure } = parent;
  /** @type {Group[]} */
  const children = [];
  /** @type {Map<string, Group>} */
  const groups = new Map();
  for (const asset of divide === 'leaf' ? [] : parent.assets) {
    const size = asset[measure];
    const end = divide === 'folder' ? segmentEnd(asset.name, offset) : 0;
    if (divide !== 'type' && !end) {
      children.push({ key: '', label: '', assets: [asset], size, divide: 'leaf', offset, measure, parent });
      continue;
    }
    const key = end ? asset.name.slice(offset, end) : asset.type;
    let group = groups.get(key);
    if (!group) {
      const label = end ? key.slice(0, -1) : key;
      group = { key, label, assets: [], size: 0, divide: end || parent.nested ? 'folder' : 'flat', offset: end, measure, parent };
      groups.set(key, group);
      children.push(group);
    }
    group.assets.push(asset);
    group.size += size;
  }
  return (parent.children = children.sort((a, b) => b.size - a.size));
}

/**
 * Follows keys down from a group. Where the search has left nothing under one, so does the result.
 * @param {Group} root
 * @param {string[]} keys
 */
export function descend(root, keys) {
  let group = root;
  for (const key of keys) {
    const label = group.divide === 'type' ? key : key.slice(0, -1);
    group = childrenOf(group).find((child) => child.divide !== 'leaf' && child.key === key) ??
      { ...group, key, label, assets: [], size: 0, parent: group, children: [] };
  }
  return group;
}

/**
 * Returns the groups from the root down to this one.
 * @param {Group} group
 */
export function lineage(group) {
  const groups = [group];
  while (groups[0].parent) groups.unshift(groups[0].parent);
  return groups;
}

/**
 * Returns the type that takes the most of a group.
 * @param {Group} group
 */
export function mainType(group) {
  if (group.divide === 'leaf' || group.divide === 'flat') return group.assets[0].type;
  const sizes = new Map();
  for (const asset of group.assets) sizes.set(asset.type, (sizes.get(asset.type) ?? 0) + asset[group.measure]);
  return /** @type {string} */ ([...sizes].reduce((a, b) => (b[1] > a[1] ? b : a))[0]);
}
