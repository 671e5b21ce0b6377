// The server stores an upload's result only with its manifest, so this tab keeps the last other one.

import { faultOf, uploadFile } from "./api.js";
import { el } from "./dom.js";
import { draft, returnToForm } from "./draft.js";
import { formatBytes } from "./format.js";
import { progressCard } from "./progress.js";
import { resultView } from "./result.js";
import { ADDRESS, goTo } from "./routes.js";
import { recall, remember } from "./session.js";
import { button, emptyState, notice, pageHeading } from "./widgets.js";

let isWaiting = false;
/** Also here, since a large one does not fit into the session's storage. */
let lastResult = recall("upload");

/** Scans the draft's file. */
export function startUpload() {
  isWaiting = true;
  goTo(ADDRESS.upload);
}

export function lastUploadLink() {
  return lastResult && el("a", { href: ADDRESS.upload }, "Last upload's result");
}

function newScanLink() {
  return el("a", { href: ADDRESS.folder("") }, "Start a new scan");
}

/**
 * @param {Visit} visit
 * @param {File} file
 */
async function send({ signal, show }, file) {
  const transfer = new AbortController();
  signal.addEventListener("abort", () => transfer.abort());
  const heading = pageHeading(file.name, "The file is scanned while it is sent. Leaving this page cancels it.");
  const progress = progressCard(button("Cancel", () => transfer.abort()));
  const onProgress = (/** @type {number} */ sent) =>
    progress.update(sent / (file.size || 1), `${formatBytes(sent)} of ${formatBytes(file.size)} sent`);
  onProgress(0);
  show(file.name, heading, progress.element);
  try {
    const { view, job } = await uploadFile(file, draft.options, transfer.signal, onProgress);
    draft.file = undefined;
    if (job) {
      goTo(ADDRESS.job(job), { replace: true });
      return;
    }
    lastResult = JSON.stringify(view);
    remember("upload", lastResult);
    show(file.name, resultView(view));
  } catch (error) {
    const cancelled = notice("note", "Cancelled", "the upload was stopped, and has no result.", newScanLink());
    if (transfer.signal.aborted) show(file.name, pageHeading(file.name, null), cancelled);
    else returnToForm(faultOf(error));
  }
}

/** @param {Visit} visit */
export async function uploadPage(visit) {
  const file = isWaiting && draft.file;
  isWaiting = false;
  if (file) await send(visit, file);
  else if (lastResult) visit.show("Upload", resultView(JSON.parse(lastResult)));
  else visit.show("Upload", pageHeading("Upload", null), emptyState("This tab has no upload. ", newScanLink()));
}
