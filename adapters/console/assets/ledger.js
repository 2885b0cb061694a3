// A page that is one list, of which a bounded part is drawn.
import { Rows, Settling, make } from "./dom.js";

const PORTION = 100;

/** @template Item */
export class Ledger {
  /** @type {Item[]} */
  #items = [];
  #limit = PORTION;
  #more = make("button", { class: "more", hidden: true });
  #sheet = make("fieldset", { class: "sheet", hidden: true });
  #settling = new Settling(this.#sheet);

  /**
   * @param {object} parts
   * @param {string} parts.title
   * @param {string} parts.lead
   * @param {HTMLElement} parts.empty
   * @param {(item: Item) => string} parts.keyOf A row is made anew when its key changes.
   * @param {(item: Item) => HTMLElement} parts.create
   * @param {(item: Item, row: HTMLElement) => void} [parts.update]
   */
  constructor({ title, lead, empty, keyOf, create, update }) {
    this.empty = empty;
    this.update = update;
    this.rows = new Rows(make("ul", { "aria-label": title }), keyOf, create);
    this.#more.onclick = () => {
      this.#limit += PORTION;
      this.show(this.#items);
    };

    empty.hidden = true;
    this.#sheet.append(this.rows.parent, this.#more);
    const heading = make("header", {}, make("h2", {}, title), make("p", {}, lead));
    this.element = make("div", { class: "page" }, heading, this.#sheet, empty);
  }

  /** @param {Item[]} items */
  show(items) {
    this.#items = items;
    const shown = items.slice(0, this.#limit);
    if (this.rows.show(shown)) this.#settling.restart();
    for (const item of shown) {
      const row = this.rows.of(item);
      if (row) this.update?.(item, row);
    }

    this.#sheet.hidden = items.length === 0;
    this.empty.hidden = items.length > 0;
    this.#more.hidden = shown.length === items.length;
    this.#more.textContent = `${(items.length - shown.length).toLocaleString("en")} more`;
  }
}
