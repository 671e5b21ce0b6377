// The common options of a scan. The server checks their values, and its message names the one that is wrong.

import { el } from "./dom.js";

/**
 * @typedef {object} Field
 * @property {string} name
 * @property {string} label
 * @property {string} [hint] What it is when left empty, or an example.
 * @property {"switch" | "lines"} [kind]
 * @property {[value: string, label: string][]} [choices]
 */

/** @type {Field[]} */
const COMMON = [
  { name: "histogram", label: "Histograms", kind: "switch" },
  { name: "audit", label: "Audit: sizes, outliers and duplicates", kind: "switch" },
  { name: "group_by", label: "Group by", choices: [["", "Nothing"], ["1", "Top folders"], ["2", "Two levels"]] },
  {
    name: "color",
    label: "Channels",
    choices: [["", "Automatic"], ["rgb", "RGB"], ["gray", "Gray"], ["bands", "Every band"]],
  },
  { name: "resize", label: "Resize first", hint: "e.g. 256" },
  { name: "crop", label: "Then crop the centre", hint: "e.g. 224" },
];

/** @type {Field[]} */
const FURTHER = [
  { name: "include", label: "Include paths (one glob per line)", hint: "e.g. train/*", kind: "lines" },
  { name: "exclude", label: "Exclude paths (one glob per line)", hint: "e.g. test/*", kind: "lines" },
  { name: "layout", label: "Labels and channel files", choices: [["", "Automatic"], ["files", "Count every file"]] },
  { name: "channel_pattern", label: "Channel in a file's name (regex)", hint: "e.g. _(dapi|gfp)\\." },
  { name: "scale", label: "Divide values by", hint: "255 for 8 bits, else 1" },
  { name: "clip", label: "Clip values to a range", hint: "e.g. -160,240" },
  { name: "nodata", label: "Leave out the value", hint: "the file's nodata" },
  { name: "sample", label: "Images to sample", hint: "all" },
  { name: "frames", label: "Frames of each video", hint: "all" },
  { name: "quantiles", label: "Quantiles", hint: "e.g. 0.02,0.98" },
  { name: "key", label: "Array or feature", hint: "of an .npz or a TFRecord" },
  { name: "axes", label: "Axes of arrays and TIFF pages", hint: "e.g. NCHW" },
  { name: "shape", label: "Shape of a flat row or raw bytes", hint: "e.g. 3x32x32" },
  { name: "foreground", label: "Only pixels with a label above 0", kind: "switch" },
  { name: "stored", label: "Stored values, without slope and intercept", kind: "switch" },
  { name: "channels_first", label: "Arrays have their channels first", kind: "switch" },
  { name: "covariance", label: "Covariance of the channels", kind: "switch" },
];

/**
 * What was last entered, for the next scan.
 * @type {Record<string, string>}
 */
const entered = { histogram: "on", audit: "on", group_by: "1" };

/** @param {Field} field */
function control({ name, hint, kind, choices }) {
  if (choices) return el("select", { name }, ...choices.map(([value, label]) => el("option", { value }, label)));
  const attributes = { name, placeholder: hint, spellcheck: "false", autocomplete: "off" };
  return kind === "lines" ? el("textarea", { ...attributes, rows: 2 }) : el("input", attributes);
}

/** @param {Field} field */
function labelled(field) {
  const { name, label } = field;
  if (field.kind === "switch") {
    const box = el("input", { type: "checkbox", name, checked: Boolean(entered[name]) });
    box.addEventListener("change", () => (entered[name] = box.checked ? "on" : ""));
    return el("label", { class: "inline" }, box, label);
  }
  const input = control(field);
  input.value = entered[name] || "";
  for (const event of ["input", "change"]) input.addEventListener(event, () => (entered[name] = input.value));
  return el("label", {}, label, input);
}

export function optionFields() {
  const further = el("details", { open: FURTHER.some(({ name }) => entered[name]) },
    el("summary", {}, "More options"),
    el("div", { class: "fields" }, ...FURTHER.map(labelled)));
  return el("div", { class: "stack" }, el("div", { class: "fields" }, ...COMMON.map(labelled)), further);
}

export function enteredOptions() {
  /** @type {ScanOptions} */
  const options = {};
  for (const { name, kind } of [...COMMON, ...FURTHER]) {
    const text = (entered[name] || "").trim();
    if (text === "") continue;
    if (kind === "lines") options[name] = text.split("\n").map((line) => line.trim()).filter(Boolean);
    else options[name] = kind === "switch" || text;
  }
  return options;
}
