// The options that the next scan would have, shown beside its button, since their fields may be folded away.

import { el } from "./dom.js";
import { droppedDefaults, optionsInForce } from "./draft.js";
import { button } from "./widgets.js";

/**
 * @param {Record<string, OptionSchema>} schemas
 * @param {() => void} onReset
 */
export function inForceNotice(schemas, onReset) {
  const set = Object.entries(optionsInForce()).map(([name, value]) =>
    schemas[name].title + (value === true ? "" : `: ${[value].flat().join(", ")}`));
  const lines = [...set, ...droppedDefaults().map((name) => `${schemas[name].title} (off)`)];
  if (lines.length === 0) return el("p", { class: "muted" }, "The default options are used.");
  return el("div", { class: "notice warning" },
    el("div", {}, el("strong", {}, "Options in use"), el("ul", {}, ...lines.map((line) => el("li", {}, line)))),
    button("Reset", onReset));
}
