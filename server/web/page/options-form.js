// A field for each option to which the server gives a label. The server checks the values.

import { el } from "./dom.js";
import { draft, keepOptions } from "./draft.js";

/**
 * @param {string} name
 * @param {ScanOptions[string] | false} value False or empty for the default.
 */
function setOption(name, value) {
  const options = { ...draft.options, [name]: value };
  if (String(value) === "" || value === false) delete options[name];
  keepOptions(options);
}

/**
 * @param {string} name
 * @param {OptionSchema} schema
 */
function textControl(name, { items, enum: choices, "x-hint": hint }) {
  const hasLines = Boolean(items && items.type === "string");
  const text = name in draft.options ? [draft.options[name]].flat().join(hasLines ? "\n" : ",") : "";
  const attributes = { name, placeholder: hint, spellcheck: "false", autocomplete: "off" };
  const typed = () => (hasLines ? el("textarea", { ...attributes, rows: 2 }) : el("input", attributes));
  // The first choice is the default.
  const control = choices
    ? el("select", { name }, ...choices.map((word, index) => el("option", { value: index > 0 ? word : "" }, word)))
    : typed();
  control.value = text;
  const lines = () => control.value.split("\n").map((line) => line.trim()).filter(Boolean);
  for (const event of ["input", "change"]) {
    control.addEventListener(event, () => setOption(name, hasLines ? lines() : control.value.trim()));
  }
  return control;
}

/**
 * @param {string} name
 * @param {OptionSchema} schema
 */
function optionField(name, schema) {
  const { type, title, description } = schema;
  // Messages and results call an option by its name.
  const isInTitle = title.toLowerCase().includes(name.replaceAll("_", " "));
  const label = el("span", {}, title, " ", !isInTitle && el("code", { class: "option-name" }, name));
  if (type !== "boolean") return el("label", { title: description }, label, textControl(name, schema));
  const isFixed = name === "manifest" && Boolean(draft.file); // The server keeps an upload only with its manifest.
  const checked = isFixed || Boolean(draft.options[name]);
  const box = el("input", { type: "checkbox", name, checked, disabled: isFixed });
  box.addEventListener("input", () => setOption(name, box.checked));
  return el("label", { class: "inline", title: description }, box, label);
}

/**
 * @param {Record<string, OptionSchema>} schemas
 * @param {boolean} isOpen Whether the rarer ones are unfolded.
 */
export function optionFields(schemas, isOpen) {
  const isSwitch = (/** @type {string} */ name) => Number(schemas[name].type === "boolean");
  const all = Object.keys(schemas).filter((name) => schemas[name].title).sort((a, b) => isSwitch(a) - isSwitch(b));
  // A job that is opened in the form may have an option without a field, which could never be taken away.
  keepOptions(Object.fromEntries(Object.entries(draft.options).filter(([name]) => all.includes(name))));
  const further = all.filter((name) => !schemas[name]["x-common"]);
  const fields = (/** @type {string[]} */ names) =>
    el("div", { class: "fields" }, ...names.map((name) => optionField(name, schemas[name])));
  return el("div", { class: "stack" },
    fields(all.filter((name) => schemas[name]["x-common"])),
    el("details", { open: isOpen }, el("summary", {}, "More options"), fields(further)));
}
