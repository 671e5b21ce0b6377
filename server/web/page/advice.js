// The ways to resolve an error or a warning, as buttons.

import { el } from "./dom.js";
import { formatOptions } from "./format.js";
import { optionList } from "./widgets.js";

/**
 * A list adds to the scan's own, and null takes an option away.
 * @param {ScanOptions} options
 * @param {Advice["options"]} advised
 */
export function withAdvised(options, advised) {
  const merged = { ...options };
  for (const [name, value] of Object.entries(advised)) {
    if (value === null) delete merged[name];
    else merged[name] = Array.isArray(value) ? [...[merged[name] || []].flat().map(String), ...value] : value;
  }
  return merged;
}

/**
 * @param {Advice[]} advice
 * @param {Live["rescan"]} rescan Without it, the options are only shown.
 * @param {string} verb What the buttons do.
 */
export function adviceList(advice, rescan, verb = "Scan") {
  const rows = advice.map(({ options, note }) => {
    const given = withAdvised({}, options);
    // Globs are too long for a button, and their note says what they select.
    const isBrief = Object.values(given).some((value) => !Array.isArray(value));
    const label = isBrief ? `${verb} with ${formatOptions(given).join(" and ")}` : `${verb} ${note}`;
    return el("li", {}, rescan ? rescan(label, options) : optionList(given), (isBrief || !rescan) && ` ${note}`);
  });
  return rows.length > 0 && el("ul", { class: "advice" }, ...rows);
}
