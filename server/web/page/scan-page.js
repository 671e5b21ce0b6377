// Choosing a dataset and its options, and starting the scan.

import { adviceList, withAdvised } from "./advice.js";
import { createJob, faultOf, listOptions } from "./api.js";
import { datasetChooser } from "./chooser.js";
import { el, fill } from "./dom.js";
import { draft, keepOptions } from "./draft.js";
import { dropZone } from "./drop-zone.js";
import { formatBytes } from "./format.js";
import { markFields, optionFields } from "./options-form.js";
import { ADDRESS, currentAddress, goTo } from "./routes.js";
import { lastUploadLink, startUpload } from "./upload-page.js";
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

/** @param {Visit} visit */
export async function scanPage({ query, signal, show }) {
  const { file } = draft;
  let source = "";
  const start = el("button", { id: "start", class: "primary" }, file && `Upload and scan ${file.name}`);
  const failure = el("div");
  const schemas = await listOptions(signal);
  const fields = el("div", {}, optionFields(schemas));
  const form = el("form", { class: "stack" }, fields, failure, start);

  /** @type {Live["rescan"]} */
  const rescan = (label, advised) => button(label, () => {
    keepOptions(withAdvised(draft.options, advised));
    fill(fields, optionFields(schemas));
    start.click();
  });

  /** @param {Fault} fault Without a detail, there is none. */
  function showFault({ detail, advice = [] } = { detail: "" }) {
    fill(failure, detail && notice("error", "Error", detail, adviceList(advice, rescan)));
    markFields(form, Object.keys(advice.length > 0 ? advice[0].options : {}));
    if (detail) failure.scrollIntoView({ block: "nearest" });
  }

  /** @param {string} path */
  function choose(path) {
    if (source) showFault();
    source = path;
    start.disabled = path === "";
    fill(start, path ? `Scan ${path}` : "Choose a dataset first");
  }

  async function submitJob() {
    start.disabled = true;
    try {
      draft.submitted = (await createJob([source], draft.options)).id;
      if (!signal.aborted) goTo(ADDRESS.job(draft.submitted));
    } catch (error) {
      start.disabled = false;
      showFault(faultOf(error));
      start.focus();
    }
  }

  form.addEventListener("input", () => showFault());
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    draft.address = currentAddress();
    if (file) startUpload();
    else submitJob();
  });

  if (signal.aborted) return;
  const dataset = file ? chosenFile(file) : datasetChooser(query, signal, choose);
  show("New scan",
    pageHeading("New scan", "The exact mean and standard deviation of each channel of an image dataset."),
    el("div", { class: "beside wide-first" },
      card({ id: "dataset", title: "Dataset", actions: [lastUploadLink()] }, dataset, dropZone(chooseFile)),
      card({ id: "options", title: "Options" }, form)));
  showFault(draft.fault);
  draft.fault = undefined;
  if (file) start.focus({ preventScroll: true });
}
