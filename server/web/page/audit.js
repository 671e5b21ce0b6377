// What deserves a look: outliers, blank images and duplicates.

import { duplicateSets } from "./copies.js";
import { el, fill } from "./dom.js";
import { capitalized, countOf, formatCount, formatValue } from "./format.js";
import { unfoldForPrint } from "./print.js";
import { table } from "./table.js";
import { tabs } from "./tabs.js";
import { card, emptyState, jumpButton, notice } from "./widgets.js";

const BLANK_TAB = "Blank";
const DUPLICATES_TAB = "Duplicates";

/**
 * @param {{path: string, remark?: string}[]} images
 * @param {(path: string) => HTMLElement} thumbnail
 */
function gallery(images, thumbnail) {
  return el("ol", { class: "gallery" }, ...images.map(({ path, remark }) =>
    el("li", {}, thumbnail(path), el("span", { class: "path" }, path), remark && el("small", {}, remark))));
}

/**
 * @param {RankedImage[]} images
 * @param {{noun: string, measure: string, format?: (value: number) => string}} words `measure` names their values.
 * @param {Live} live
 */
function rankedImages(images, { noun, measure, format = formatValue }, { thumbnail }) {
  if (images.length === 0) return emptyState(`No ${noun} has values, so there is no ranking.`);
  if (thumbnail) {
    return gallery(images.map(({ path, value }) => ({ path, remark: `${measure}: ${format(value)}` })), thumbnail);
  }
  const shape = { label: capitalized(`${noun}s`), columns: [capitalized(noun), measure] };
  return table(shape, images, ({ path, value }) => [el("span", { class: "path" }, path), format(value)]);
}

/**
 * @param {number} count
 * @param {string} noun
 */
function blankWords(count, noun) {
  return `${countOf(count, noun)} ${count === 1 ? "has" : "have"} only one value in each channel.`;
}

/**
 * @param {NonNullable<Audit["blank"]>} blank
 * @param {string} noun
 * @param {Live} live
 */
function blankImages({ count, paths }, noun, { thumbnail }) {
  const cut = count > paths.length ? ` The first ${paths.length} are listed; a manifest names them all.` : "";
  return el("div", { class: "stack" },
    el("p", {}, blankWords(count, noun) + cut),
    thumbnail
      ? gallery(paths.map((path) => ({ path })), thumbnail)
      : el("ul", {}, ...paths.map((path) => el("li", { class: "path" }, path))));
}

/**
 * @param {Audit} audit
 * @param {string} noun
 * @param {Live} live
 */
function auditLists(audit, noun, live) {
  const { blank = { count: 0, paths: [] }, duplicates } = audit;
  const format = (/** @type {number} */ distance) => `${distance.toFixed(1)} stds`;
  const blanks = { name: `${BLANK_TAB} (${formatCount(blank.count)})`, render: () => blankImages(blank, noun, live) };
  return [
    ...(blank.count > 0 ? [blanks] : []),
    { name: "Most unusual", render: () => rankedImages(audit.unusual, { noun, measure: "Difference", format }, live) },
    { name: "Darkest", render: () => rankedImages(audit.darkest, { noun, measure: "Mean" }, live) },
    { name: "Brightest", render: () => rankedImages(audit.brightest, { noun, measure: "Mean" }, live) },
    { name: "Flattest", render: () => rankedImages(audit.flattest, { noun, measure: "Std" }, live) },
    { name: `${DUPLICATES_TAB} (${formatCount(duplicates.sets)})`, render: () => duplicateSets(audit, noun, live) },
  ];
}

/**
 * @param {Audit} audit
 * @param {string} noun What was counted.
 * @param {Live} live
 * @param {string} subject The inputs and splits that it covers, if there are several.
 */
export function auditCard(audit, noun, live, subject) {
  const about = `The ${noun}s that differ most from the rest, and duplicates.${subject && ` It covers ${subject}.`}`;
  const printed = el("div", { class: "stack print-only" });
  unfoldForPrint(printed, () =>
    fill(printed, ...auditLists(audit, noun, {}).flatMap(({ name, render }) => [el("strong", {}, name), render()])));
  const shown = el("div", { class: "screen-only" }, tabs("audit", "Lists", auditLists(audit, noun, live)));
  return card({ id: "audit", title: "Audit", about }, shown, printed);
}

/**
 * @param {string} label
 * @param {HTMLElement} list The audit's card.
 * @param {string} name How the name of its tab begins.
 */
function tabButton(label, list, name) {
  const tab = [...list.querySelectorAll("[role=tab]")].find(({ textContent }) => (textContent || "").startsWith(name));
  const jump = jumpButton(label, list);
  jump.addEventListener("click", () => tab instanceof HTMLElement && tab.click());
  return jump;
}

/**
 * What the audit found that should not wait until the reader gets to it.
 * @param {Audit} audit
 * @param {string} noun
 * @param {HTMLElement} list The audit's card.
 */
export function auditNotices({ blank, duplicates: { across_splits: sets } }, noun, list) {
  const leaks = `${countOf(sets, "set")} of duplicates in more than one split, such as both train and test.`;
  return [
    sets > 0 && notice("warning", "Copies across splits", leaks, tabButton("See the files", list, DUPLICATES_TAB)),
    blank && blank.count > 0
      && notice("warning", "Blank", blankWords(blank.count, noun), tabButton("See the blank ones", list, BLANK_TAB)),
  ];
}
