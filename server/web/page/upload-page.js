// A file while it is sent. A finished upload is a job, so this page never has a result to show.

import { faultOf, uploadFile } from "./api.js";
import { el } from "./dom.js";
import { draft, returnToForm } from "./draft.js";
import { formatBytes } from "./format.js";
import { progressCard } from "./progress.js";
import { ADDRESS, goTo } from "./routes.js";
import { saveOnArrival } from "./saving.js";
import { recall, remember } from "./session.js";
import { button, emptyState, notice, pageHeading } from "./widgets.js";

/** Holds the file's name from the start of an upload until its end has been shown. */
const UNFINISHED = "unfinished upload";

let isWaiting = false;

/** @param {File} file */
export function startUpload(file) {
  draft.file = file;
  isWaiting = true;
  goTo(ADDRESS.upload(file.name));
}

/** For the page to which the user has left an upload. It is given once. */
export function stoppedUploadNotice() {
  const name = recall(UNFINISHED);
  remember(UNFINISHED, "");
  return name && notice("warning", name, "the upload was stopped, and has no result.");
}

function newScanLink() {
  return el("a", { href: ADDRESS.folder("") }, "Start a new scan");
}

/**
 * @param {Visit} visit
 * @param {string} name
 */
function showStopped({ show }, name) {
  remember(UNFINISHED, "");
  const stopped = notice("warning", "Cancelled", "the upload was stopped, and has no result.", newScanLink());
  show(name, pageHeading(name, null), stopped);
}

/**
 * @param {Visit} visit
 * @param {File} file
 */
async function send(visit, file) {
  const { signal, show } = visit;
  const transfer = new AbortController();
  signal.addEventListener("abort", () => transfer.abort());
  const heading = pageHeading(file.name, "The file is scanned while it is sent. Leaving this page cancels it.");
  const progress = progressCard(button("Cancel", () => transfer.abort()));
  const onProgress = (/** @type {number} */ sent) =>
    progress.update(sent / (file.size || 1), `${formatBytes(sent)} of ${formatBytes(file.size)} sent`);
  onProgress(0);
  show(file.name, heading, progress.element);
  remember(UNFINISHED, file.name);
  // A reload breaks the transfer off too, which is no fault to show in the form.
  addEventListener("beforeunload", () => transfer.abort(), { once: true });
  try {
    const job = await uploadFile(file, draft.options, transfer.signal, onProgress);
    remember(UNFINISHED, "");
    saveOnArrival(job, draft.save);
    Object.assign(draft, { file: undefined, save: "" });
    goTo(ADDRESS.job(job), { replace: true });
  } catch (error) {
    if (signal.aborted) return;
    remember(UNFINISHED, "");
    if (transfer.signal.aborted) showStopped(visit, file.name);
    else returnToForm(faultOf(error));
  }
}

/** @param {Visit} visit */
export async function uploadPage(visit) {
  const file = isWaiting && draft.file;
  const name = visit.query.get("name") || recall(UNFINISHED);
  isWaiting = false;
  if (file) await send(visit, file);
  else if (name) showStopped(visit, name);
  else visit.show("Upload", pageHeading("Upload", null), emptyState("This tab has no upload. ", newScanLink()));
}
