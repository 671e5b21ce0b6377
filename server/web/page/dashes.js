// A number that is missing is a dash, which carries its own reason.

import { el } from "./dom.js";
import { formatValue, NO_VALUE } from "./format.js";

export const NO_VALUES = "all values there are nodata, NaN or masked, or that the sample has none of them";

/** @param {string} reason Follows "A dash means that". */
export function dash(reason) {
  return el("span", { class: "dash", title: reason }, NO_VALUE);
}

/**
 * Rounded for reading, with every digit in its tooltip.
 * @param {number | null} value
 * @param {string} reason Why it may be missing.
 */
export function exactValue(value, reason) {
  return value === null ? dash(reason) : el("data", { value, title: value }, formatValue(value));
}

/** Explains the dashes of a table, and names their columns if they have different reasons. */
export function dashLegend() {
  const element = el("p", { class: "muted dashes", hidden: true });
  /** @type {Map<string, Set<string>>} */
  const columnsByReason = new Map();
  /**
   * @param {HTMLElement} cell
   * @param {string} column
   */
  function explain(cell, column) {
    for (const each of cell.querySelectorAll(".dash")) {
      const reason = each.getAttribute("title") || "";
      columnsByReason.set(reason, (columnsByReason.get(reason) || new Set()).add(column));
    }
    const sentences = [...columnsByReason].map(([reason, columns]) =>
      `A dash${columnsByReason.size > 1 ? ` under ${[...columns].join(", ")}` : ""} means that ${reason}.`);
    element.textContent = sentences.join(" ");
    element.hidden = sentences.length === 0;
  }
  return { element, explain };
}
