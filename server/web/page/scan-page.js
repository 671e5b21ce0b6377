// Choosing a dataset and its options, and starting the scan.

import { errorNotice } from "./actions.js";
import { createJob } from "./api.js";
import { datasetChooser } from "./chooser.js";
import { el, fill } from "./dom.js";
import { dropZone } from "./drop-zone.js";
import { enteredOptions, optionFields } from "./options-form.js";
import { ADDRESS } from "./routes.js";
import { startUpload } from "./upload-page.js";
import { card, pageHeading } from "./widgets.js";

/** @param {Visit} visit */
export async function scanPage({ query, signal, show }) {
  /** @type {string | File} */
  let source = "";
  const start = el("button", { id: "start", class: "primary" });
  const failure = el("div");

  /** @param {string | File} chosen */
  function choose(chosen) {
    source = chosen;
    start.disabled = chosen === "";
    if (chosen instanceof File) fill(start, `Upload and scan ${chosen.name}`);
    else fill(start, chosen ? `Scan ${chosen}` : "Choose a dataset first");
    fill(failure);
  }

  const chooser = datasetChooser(query.get("path") || "", signal, (path) => {
    // A listing that arrives late must not displace a file.
    if (path === "" || !(source instanceof File) || chooser.contains(document.activeElement)) choose(path);
  });
  const zone = dropZone(signal, (file) => {
    choose(file);
    start.focus();
  });

  const form = el("form", { class: "stack" }, optionFields(), failure, start);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (source instanceof File) {
      startUpload(source, enteredOptions());
      return;
    }
    start.disabled = true;
    try {
      const job = await createJob([source], enteredOptions());
      if (!signal.aborted) location.hash = ADDRESS.job(job.id);
    } catch (error) {
      choose(source);
      fill(failure, errorNotice(error));
      start.focus();
    }
  });

  show("New scan",
    pageHeading("New scan", "The exact mean and standard deviation of each channel of an image dataset."),
    el("div", { class: "beside wide-first" },
      card({ id: "dataset", title: "Dataset" }, chooser, zone),
      card({ id: "options", title: "Options" }, form)));
}
