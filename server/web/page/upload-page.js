// An upload is not a job: the server stores nothing, so this tab keeps the last upload's result.

import { errorNotice } from "./actions.js";
import { uploadFile } from "./api.js";
import { el } from "./dom.js";
import { formatBytes } from "./format.js";
import { progressCard } from "./progress.js";
import { resultView } from "./result.js";
import { ADDRESS } from "./routes.js";
import { recall, remember } from "./session.js";
import { button, emptyState, notice, pageHeading } from "./widgets.js";

/** @type {{file: File, options: ScanOptions} | undefined} */
let waiting;

/**
 * @param {File} file
 * @param {ScanOptions} options
 */
export function startUpload(file, options) {
  waiting = { file, options };
  location.hash = ADDRESS.upload;
}

function newScanLink() {
  return el("a", { href: ADDRESS.folder("") }, "Start a new scan");
}

/**
 * @param {Visit} visit
 * @param {File} file
 * @param {ScanOptions} options
 */
async function send({ signal, show }, file, options) {
  const transfer = new AbortController();
  signal.addEventListener("abort", () => transfer.abort());
  const heading = pageHeading(file.name, "The file is scanned while it is sent. Leaving this page cancels it.");
  const progress = progressCard(button("Cancel", () => transfer.abort()));
  const onProgress = (/** @type {number} */ sent) =>
    progress.update(sent / (file.size || 1), `${formatBytes(sent)} of ${formatBytes(file.size)} sent`);
  onProgress(0);
  show(file.name, heading, progress.element);
  remember("upload", "");
  try {
    const view = await uploadFile(file, options, transfer.signal, onProgress);
    remember("upload", JSON.stringify(view));
    show(file.name, resultView(view));
  } catch (error) {
    show(file.name, pageHeading(file.name, null), transfer.signal.aborted
      ? notice("note", "Cancelled", "the upload was stopped, and has no result.", newScanLink())
      : errorNotice(error, newScanLink()));
  }
}

/** @param {Visit} visit */
export async function uploadPage(visit) {
  const upload = waiting;
  waiting = undefined;
  const kept = recall("upload");
  if (upload) await send(visit, upload.file, upload.options);
  else if (kept) visit.show("Upload", resultView(JSON.parse(kept)));
  else visit.show("Upload", pageHeading("Upload", null), emptyState("This tab has no upload. ", newScanLink()));
}
