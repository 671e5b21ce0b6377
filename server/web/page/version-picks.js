// Ticking two saved versions to compare. The tab remembers the ticks, so they may be on two datasets' pages.

import { el, fill } from "./dom.js";
import { savedId } from "./result-ids.js";
import { ADDRESS } from "./routes.js";
import { recall, remember } from "./session.js";
import { button } from "./widgets.js";

/** @typedef {{id: string, time: string}} Ticked */

/**
 * @param {Ticked} a
 * @param {Ticked} b
 */
function olderFirst(a, b) {
  return Date.parse(a.time) - Date.parse(b.time) || a.id.localeCompare(b.id, "en", { numeric: true });
}

/** @param {Ticked[]} ticked */
function pickedWords(ticked) {
  if (ticked.length === 0) return "Select two versions to compare them. They may belong to different datasets.";
  const ids = ticked.map(({ id }) => id).join(" and ");
  return ticked.length === 1 ? `${ids} is selected. Select a second one, in any dataset.` : `${ids} are selected.`;
}

export function versionPicks() {
  /** @type {Ticked[]} */
  let ticked = JSON.parse(recall("ticked versions") || "[]");
  /** @type {Map<string, HTMLInputElement>} */
  const boxes = new Map();
  const words = el("p", { class: "muted", role: "status" });
  const clear = button("Clear", () => pick([]));
  const compare = button("Compare", () => {
    const [first, second] = [...ticked].sort(olderFirst);
    pick([]);
    location.hash = ADDRESS.comparison(first.id, second.id);
  });
  compare.classList.add("primary");
  const isTicked = (/** @type {string} */ id) => ticked.some((one) => one.id === id);

  /** @param {Ticked[]} all A third takes the place of the first. */
  function pick(all) {
    ticked = all.slice(-2);
    remember("ticked versions", JSON.stringify(ticked));
    for (const [id, box] of boxes) box.checked = isTicked(id);
    compare.disabled = ticked.length < 2;
    fill(words, pickedWords(ticked));
  }

  /** @param {SavedVersion} saved */
  function tickBox({ name, version, time }) {
    const id = savedId(name, version);
    const box = el("input", { type: "checkbox", "aria-label": `Compare ${id}`, checked: isTicked(id) });
    box.addEventListener("change", () =>
      pick(box.checked ? [...ticked, { id, time }] : ticked.filter((one) => one.id !== id)));
    boxes.set(id, box);
    return box;
  }

  pick(ticked);
  const bar = el("div", { id: "picks", class: "heading" }, words, el("div", { class: "actions" }, clear, compare));
  return { bar, tickBox };
}
