// Elements are made here and nowhere else. A string is always text, and never markup.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | boolean | EventListener>} Attributes */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes A function listens for the event of that name.
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  fill(element, ...children);
  return element;
}

/**
 * @param {Element} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => child || []));
}

/**
 * @param {string} label
 * @param {"plain" | "good" | "warn" | "bad" | "info"} tone
 */
export function badge(label, tone = "plain") {
  return make("span", { class: `badge ${tone}` }, label);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Keeps an element for each item for as long as the item stays, so that an update disturbs neither
 * the focus nor a selection of text.
 * @template Item
 */
export class Rows {
  /** @type {Map<string, HTMLElement>} */
  #elements = new Map();

  /**
   * @param {HTMLElement} parent
   * @param {(item: Item) => string} keyOf
   * @param {(item: Item) => HTMLElement} create
   */
  constructor(parent, keyOf, create) {
    this.parent = parent;
    this.keyOf = keyOf;
    this.create = create;
  }

  /** @param {Item} item */
  of(item) {
    return this.#elements.get(this.keyOf(item));
  }

  /**
   * @param {Item[]} items
   * @returns {boolean} Whether any row now stands where another stood.
   */
  show(items) {
    const before = [...this.#elements.keys()];
    const wanted = new Map(items.map((one) => [this.keyOf(one), this.of(one) ?? this.create(one)]));
    for (const [key, element] of this.#elements) {
      if (!wanted.has(key)) element.remove();
    }

    let place = this.parent.firstChild;
    for (const element of wanted.values()) {
      if (element === place) place = place.nextSibling;
      else this.parent.insertBefore(element, place);
    }
    this.#elements = wanted;
    return [...wanted.keys()].some((key, at) => at < before.length && before[at] !== key);
  }
}

/** Longer than it takes to notice a change and stop a hand that is already moving. */
const SETTLING_MS = 600;

/** Controls that take no click or key until what they act on has been in view for a moment. */
export class Settling {
  #timer = 0;

  /**
   * @param {HTMLFieldSetElement} controls
   * @param {() => void} [settled]
   */
  constructor(controls, settled) {
    this.controls = controls;
    this.settled = settled;
  }

  hold() {
    clearTimeout(this.#timer);
    this.controls.disabled = true;
  }

  restart() {
    this.hold();
    this.#timer = setTimeout(() => {
      this.controls.disabled = false;
      this.settled?.();
    }, SETTLING_MS);
  }
}
