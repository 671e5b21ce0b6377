// Tables and lists that stay quick and short, however many rows there are.

import { dashLegend } from "./dashes.js";
import { el } from "./dom.js";
import { formatCount } from "./format.js";
import { unfoldForPrint } from "./print.js";
import { button } from "./widgets.js";

const MAX_ADDED_AT_ONCE = 250;

/**
 * Puts the first items into `list`, and returns the button that adds more.
 * @template Item
 * @param {HTMLElement} list
 * @param {Item[]} items
 * @param {(item: Item) => HTMLElement} render
 * @param {number} first
 */
export function showInSteps(list, items, render, first) {
  const more = button("", () => {
    add(MAX_ADDED_AT_ONCE);
    if (!more.hidden) return;
    list.tabIndex = -1; // Or the focus would vanish with the button.
    list.focus({ preventScroll: true });
  });
  more.classList.add("more");
  /** @param {number} count */
  function add(count) {
    list.append(...items.slice(list.children.length, list.children.length + count).map(render));
    const left = items.length - list.children.length;
    more.textContent = `Show ${formatCount(Math.min(left, MAX_ADDED_AT_ONCE))} more`;
    more.hidden = left === 0;
  }
  add(first);
  unfoldForPrint(more, () => add(items.length));
  return more;
}

/**
 * The first cell of a row is its heading.
 * @template Item
 * @param {{label: string, columns: Child[], kind?: "numbers" | "words", first?: number}} shape
 * @param {Item[]} items
 * @param {(item: Item) => Child[]} cellsOf
 */
export function table({ label, columns, kind = "numbers", first = 16 }, items, cellsOf) {
  const names = columns.map((column) => (column instanceof Node ? column.textContent : column) || "");
  const legend = dashLegend();
  /** @param {Item} item */
  function row(item) {
    const [name, ...cells] = cellsOf(item);
    const values = cells.map((cell, index) => el("td", { "data-column": names[index + 1] }, cell));
    values.forEach((cell, index) => legend.explain(cell, names[index + 1]));
    return el("tr", {}, el("th", { scope: "row" }, name), ...values);
  }
  const head = el("thead", {}, el("tr", {}, ...columns.map((column) => el("th", { scope: "col" }, column))));
  const body = el("tbody");
  const more = showInSteps(body, items, row, first);
  // The frame takes the focus so that a keyboard can scroll it.
  const frame = el("div", { class: "scroller", tabindex: 0, role: "group", "aria-label": label });
  frame.append(el("table", { class: kind }, head, body));
  return el("div", {}, frame, legend.element, more);
}
