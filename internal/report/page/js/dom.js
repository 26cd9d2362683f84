/** @import { Child } from './types.js' */

// Characters that draw nothing, break a line or reorder their neighbours.
const hiddenCharacters = /[\p{Cc}\u061c\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff]/gu;

/**
 * Spells out what would let one name pass for another.
 * @param {string} text
 */
export function visible(text) {
  return text.replace(hiddenCharacters, (c) => `‹U+${c.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}›`);
}

/**
 * Replaces what an element holds. All text reaches the page through here, and
 * the page's policy makes the browser refuse any string as markup.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flatMap((c) => (!c ? [] : [typeof c === 'string' ? visible(c) : c])));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Record<string, string>} attributes or only a class
 * @param {Child[]} children
 */
export function el(tag, attributes, ...children) {
  const element = document.createElement(tag);
  if (typeof attributes !== 'string') {
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, visible(value));
  } else if (attributes) {
    element.className = attributes;
  }
  fill(element, ...children);
  return element;
}

/**
 * @param {string | Record<string, string>} attributes
 * @param {() => void} action
 * @param {Child[]} children
 */
export function button(attributes, action, ...children) {
  const element = el('button', attributes, ...children);
  element.addEventListener('click', action);
  return element;
}

/** @param {string} id of an element of page.html */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * A row of buttons, of which one is pressed.
 * @template {string} Value
 * @param {string} label
 * @param {ReadonlyArray<readonly [Value, string]>} options
 * @param {Value} current
 * @param {(value: Value) => void} choose
 */
export function choice(label, options, current, choose) {
  const group = el('div', { class: 'choice', role: 'group', 'aria-label': label });
  for (const [value, title] of options) {
    const option = button({ 'aria-pressed': String(value === current) }, () => {
      for (const other of group.children) other.setAttribute('aria-pressed', String(other === option));
      choose(value);
    }, title);
    group.append(option);
  }
  return group;
}

/**
 * Says why there is nothing to show.
 * @param {string} title
 * @param {Child[]} advice
 */
export function emptyState(title, ...advice) {
  return el('div', 'empty', el('strong', '', title), el('p', '', ...advice));
}

/**
 * @param {number} share from 0 to 1
 * @param {string} [kind] a class
 */
export function meter(share, kind = '') {
  const part = el('i', '');
  part.style.width = `${100 * Math.min(1, share || 0)}%`;
  return el('span', `meter ${kind}`, part);
}
