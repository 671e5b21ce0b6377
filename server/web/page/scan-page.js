// Choosing a dataset and its options, and starting the scan.

import { withAdvised } from "./advice.js";
import { createJob, faultOf, listOptions } from "./api.js";
import { datasetChooser } from "./chooser.js";
import { el, fill } from "./dom.js";
import { draft, keepOptions, resetOptions } from "./draft.js";
import { dropZone } from "./drop-zone.js";
import { faultDisplay } from "./form-faults.js";
import { formatBytes } from "./format.js";
import { foundSection } from "./found.js";
import { inForceNotice } from "./in-force.js";
import { optionFields } from "./options-form.js";
import { ADDRESS, currentAddress, goTo } from "./routes.js";
import { isTaken, savedNames, saveField } from "./saving.js";
import { startUpload } from "./upload-page.js";
import { button, card, notice, pageHeading } from "./widgets.js";

/**
 * Shows the form again with this file, or without one.
 * @param {File | undefined} file
 */
export function chooseFile(file) {
  draft.file = file;
  goTo(currentAddress(), { replace: true });
}

/** @param {File} file */
function chosenFile({ name, size }) {
  return notice("note", "File", `${name} (${formatBytes(size)})`, button("Remove", () => chooseFile(undefined)));
}

/** @param {string[]} names */
function optionalName(names) {
  const { input, element } = saveField(names, draft.save, false);
  input.addEventListener("input", () => (draft.save = input.value));
  return element;
}

/**
 * A list needs no source, since its paths start from where it lies.
 * @param {string | undefined} path
 */
function sourcesFor(path) {
  if (path) return [path];
  return path === "" && draft.options.list ? [] : undefined;
}

/** @param {string[] | undefined} sources */
function startLabel(sources) {
  if (draft.file) return `Upload and scan ${draft.file.name}`;
  return sources ? `Scan ${sources[0] || draft.options.list}` : "Choose a dataset first";
}

/** @param {Visit} visit */
export async function scanPage({ query, signal, show }) {
  const [schemas, names] = await Promise.all([listOptions(signal), savedNames(signal)]);
  if (signal.aborted) return;
  const { file } = draft;
  /** @type {string | undefined} */
  let path;
  const start = el("button", { id: "start", class: "primary" });
  const [fields, failure, inForce] = [el("div"), el("div"), el("div", { id: "in-force" })];
  const form = el("form", { class: "stack" }, fields, names && optionalName(names), failure, inForce, start);
  const fault = faultDisplay(form, failure, (label, advised) => button(label, () => {
    take(advised);
    start.click();
  }));
  const found = foundSection(signal, (label, advised) => button(label, () => take(advised)), fault.isShown);

  /** Brings all that follows from the source and the options up to date. */
  function refresh() {
    const sources = sourcesFor(path);
    start.disabled = !file && !sources;
    fill(start, startLabel(sources));
    fill(inForce, inForceNotice(schemas, () => {
      resetOptions();
      refill();
      start.focus();
    }));
    const listed = Object.entries(draft.options).filter(([name]) => schemas[name]["x-listing"]);
    found.look(sources, Object.fromEntries(listed));
  }

  function refill() {
    fault.clear();
    fill(fields, optionFields(schemas, Boolean(fields.querySelector("details[open]"))));
    refresh();
  }

  /** @param {Advice["options"]} advised */
  function take(advised) {
    keepOptions(withAdvised(draft.options, advised));
    refill();
    start.focus({ preventScroll: true });
  }

  /** @param {string} [chosen] */
  function choose(chosen) {
    if (path !== undefined) fault.clear();
    path = chosen;
    refresh();
  }

  /** @param {string[]} sources */
  async function submitJob(sources) {
    start.disabled = true;
    try {
      draft.submitted = (await createJob(sources, draft.options, draft.save)).id;
      draft.save = ""; // Or the next dataset would become a version of this one.
      if (!signal.aborted) goTo(ADDRESS.job(draft.submitted));
    } catch (error) {
      start.disabled = false;
      start.focus({ preventScroll: true });
      fault.show(faultOf(error), sources.length === 0 ? "list" : ""); // No advice drops a list that is the source.
    }
  }

  form.addEventListener("input", fault.clear);
  form.addEventListener("input", refresh);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    draft.address = currentAddress();
    const taken = `another result is saved as ${draft.save}; choose another version, or give none for the next number`;
    if (draft.save.includes("@") && await isTaken(draft.save, signal)) fault.show({ detail: taken }, "save");
    else if (file) startUpload(file);
    else submitJob(sourcesFor(path) || []);
  });

  refill();
  const dataset = file ? chosenFile(file) : datasetChooser(query, signal, choose);
  const source = card({ id: "dataset", title: "Dataset" }, dataset, found.element, dropZone(chooseFile));
  show("New scan",
    pageHeading("New scan", "The exact mean and standard deviation of each channel of an image dataset."),
    el("div", { class: "beside wide-first" }, source, card({ id: "options", title: "Options" }, form)));
  if (file) start.focus({ preventScroll: true });
  if (draft.fault) fault.show(draft.fault);
  draft.fault = undefined;
}
