// The sets of duplicates, and among them the leaks: copies in more than one split.

import { el } from "./dom.js";
import { countOf, formatCount } from "./format.js";
import { showInSteps } from "./table.js";
import { emptyState } from "./widgets.js";

const FIRST_DUPLICATE_SETS = 6;
const PICTURED_COPIES = 4;
const SAMENESS = { bytes: "same bytes", pixels: "same pixels", near: "nearly the same" };
const SPLIT_ORDER = ["train", "val", "test"];

/** @typedef {{path: string, split: string | null}} Copy */

/** @param {Copy} copy */
function copyLabel({ path, split }) {
  return el("div", {}, split && el("span", { class: "badge split" }, split), el("span", { class: "path" }, path));
}

/**
 * Of a leak, one copy in each split. The copies that cross come first in a set.
 * @param {Copy[]} copies
 */
function picturedCopies(copies) {
  const first = copies.slice(0, PICTURED_COPIES);
  const bySplit = SPLIT_ORDER.flatMap((name) => first.find(({ split }) => split === name) || []);
  return bySplit.length > 1 ? bySplit : first;
}

/**
 * @param {Copies} set
 * @param {Live} live
 */
function copySet(set, { thumbnail }) {
  const title = [
    `${formatCount(set.copies)} copies`,
    set.kind && SAMENESS[set.kind],
    set.across_splits && "across splits",
    set.across_classes && "across classes",
  ].filter(Boolean).join(", ");
  const copies = set.paths.map((path, index) => ({ path, split: set.splits ? set.splits[index] : null }));
  const pictured = thumbnail ? picturedCopies(copies) : [];
  return el("li", {},
    el("strong", {}, title),
    thumbnail && el("div", { class: "side-by-side" }, ...pictured.map((copy) =>
      el("figure", {}, thumbnail(copy.path), el("figcaption", {}, copyLabel(copy))))),
    el("div", {},
      ...copies.filter((copy) => !pictured.includes(copy)).map(copyLabel),
      set.copies > copies.length && el("small", {}, `and ${formatCount(set.copies - copies.length)} more`)));
}

/**
 * The manifest names every copy.
 * @param {Live} live
 */
function manifestOffer({ manifest, rescan }) {
  return manifest ? manifest() : rescan && rescan("Scan with a manifest", { manifest: true });
}

/**
 * @param {Audit} audit
 * @param {string} noun What was counted.
 * @param {Live} live
 */
export function duplicateSets({ duplicates: { sets, surplus, list }, blank }, noun, live) {
  if (sets === 0) {
    return emptyState(blank && blank.count > 1
      ? `Blank ${noun}s are listed separately, even if they are equal. There are no other duplicates.`
      : `No two ${noun}s are the same, or nearly so.`);
  }
  const items = el("ul", { class: "copies" });
  const cut = sets > list.length ? ` The first ${list.length} sets are listed.` : "";
  const words = `${countOf(sets, "set")} of duplicates, with ${countOf(surplus, noun)} too many.${cut}`;
  return el("div", { class: "stack" },
    el("div", { class: "heading" },
      el("p", {}, `${words} A manifest names them all.`),
      el("div", { class: "actions" }, manifestOffer(live))),
    items,
    showInSteps(items, list, (set) => copySet(set, live), FIRST_DUPLICATE_SETS));
}
