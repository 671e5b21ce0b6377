// The classes of the labels.

import { el } from "./dom.js";
import { countOf, formatCount, formatShare } from "./format.js";
import { table } from "./table.js";
import { card } from "./widgets.js";

const FIRST_CLASSES = 24;

/** @param {LabelClass} one */
function classText({ value, name }) {
  return (Array.isArray(value) ? `[${value.join(", ")}]` : String(value)) + (name ? ` (${name})` : "");
}

/** @param {LabelClass} one */
function classLabel(one) {
  const { value } = one;
  if (!Array.isArray(value) || Math.max(...value) > 255) return classText(one);
  const swatch = el("span", { class: "class-color" });
  swatch.style.background = `rgb(${value.join(" ")})`;
  return el("span", {}, swatch, classText(one));
}

/**
 * @param {Series} series
 * @param {boolean} hasOthers
 */
function classesOf({ name, classes = [], ignored, missing_classes: missing = [] }, hasOthers) {
  const total = classes.reduce((sum, { pixels }) => sum + pixels, 0);
  const shape = { label: `Classes of ${name}`, columns: ["Class", "Pixels", "Share", "Labels"], first: FIRST_CLASSES };
  return el("div", {},
    hasOthers && el("h3", {}, name),
    table(shape, classes, (one) =>
      [classLabel(one), formatCount(one.pixels), formatShare(one.pixels / total), formatCount(one.images)]),
    ignored && el("p", { class: "muted" }, `Ignored: ${classText(ignored)}, `,
      `with ${countOf(ignored.pixels, "pixel")} in ${countOf(ignored.images, "label")}.`),
    missing.length > 0 && el("p", { class: "muted" }, `Missing: ${missing.map(classText).join(", ")}.`));
}

/** @param {Series[]} series */
export function classesCard(series) {
  const labels = series.filter(({ classes, images }) => classes && images > 0);
  if (labels.length === 0) return null;
  const about = "Each value in the labels. The snippet class-weights has weights for a loss.";
  return card({ id: "classes", title: "Classes", about },
    el("div", { class: "stack" }, ...labels.map((one) => classesOf(one, labels.length > 1))));
}
