// One job: its progress, and then its result or why it has none.

import { actionButton } from "./actions.js";
import { adviceList, withAdvised } from "./advice.js";
import { cancelJob, createJob, getJob, getView, jobUrl, poll } from "./api.js";
import { downloadButton, resultDownloads } from "./downloads.js";
import { draft, editJob, returnToForm } from "./draft.js";
import { formatBytes, formatSeconds } from "./format.js";
import { downloadName, subjectsOfJob, titleOfJob } from "./job-names.js";
import { progressCard } from "./progress.js";
import { resultView } from "./result.js";
import { ADDRESS, choiceIn, withChoice } from "./routes.js";
import { saveControl } from "./saving.js";
import { thumbnailsOf } from "./thumbnails.js";
import { button, optionList, notice, pageHeading } from "./widgets.js";

/**
 * @param {Job} job
 * @param {string} label
 * @param {Advice["options"]} added
 */
function rescanButton({ sources, options, save, status }, label, added = {}) {
  // Only a scan that takes the place of one without a result is saved in its stead.
  const name = status === "done" ? "" : save;
  return actionButton(label, async () => {
    location.hash = ADDRESS.job((await createJob(sources, withAdvised(options, added), name)).id);
  });
}

/** @param {Job} job */
function manifestButton(job) {
  return downloadButton("Download manifest", `${jobUrl(job.id)}/manifest`, downloadName(job, "manifest.csv"));
}

/** @param {Job} job */
function downloadButtons(job) {
  const report = `${jobUrl(job.id)}/result?format=report`;
  const withImages = downloadName(job, "report-with-images.html");
  return [
    ...resultDownloads(job.id, (ending) => downloadName(job, ending)),
    ...(job.options.audit ? [downloadButton("Report with images", `${report}&thumbnails=true`, withImages)] : []),
    ...(job.options.manifest ? [manifestButton(job)] : []),
  ];
}

/** @param {Job} job */
function jobHeading(job) {
  return pageHeading(titleOfJob(job), optionList(job.options));
}

/**
 * @param {Visit} visit
 * @param {Job} job
 */
function watch({ signal, show }, job) {
  const { element, update } = progressCard(actionButton("Cancel", () => cancelJob(job.id)));
  /** @param {Job} now */
  function onJob({ status, progress: { counted, bytes, total_bytes: total, seconds } }) {
    const read = formatBytes(bytes) + (total ? ` of ${formatBytes(total)}` : "");
    if (status === "queued") update(null, "It starts when the server is free.", "Queued");
    else update(total ? bytes / total : null, [counted, read, formatSeconds(seconds)].join(" · "));
  }
  onJob(job);
  show(titleOfJob(job), jobHeading(job), element);
  return poll(signal, async () => {
    const now = await getJob(job.id, signal);
    onJob(now);
    return now.ended ? now : undefined;
  }, () => update(null, "The server cannot be reached. Trying again…", "Waiting"));
}

/**
 * The server no longer has the files of an upload.
 * @param {Job} job
 * @returns {Live["rescan"]}
 */
function rescanOf(job) {
  return job.upload ? undefined : (label, options) => rescanButton(job, label, options);
}

/**
 * @param {Visit} visit
 * @param {Job} job
 * @param {Fault} fault
 * @param {boolean} isFromForm
 */
function showFailure({ signal, show }, job, fault, isFromForm) {
  const { detail, advice = [], exclude = [] } = fault;
  const rescan = rescanOf(job);
  const manifest = Boolean(job.options.manifest && job.options.strict) && manifestButton(job);
  if (isFromForm && advice.length > 0 && exclude.length < 2 && !manifest && !signal.aborted) {
    draft.save = job.save || "";
    returnToForm(fault);
    return;
  }
  const change = rescan && job.sources.length <= 1 && button("Change options", () => editJob(job, fault));
  const again = rescan && advice.length === 0 && rescan("Scan again", {});
  const failure = notice("error", "Failed", detail, change, again, manifest, adviceList(advice, rescan));
  show(titleOfJob(job), jobHeading(job), failure);
}

/** @param {Visit} visit */
export async function jobPage(visit) {
  const { query, signal, show } = visit;
  const found = await getJob(query.get("id") || "none", signal);
  const job = found.ended ? found : await watch(visit, found);
  const isFromForm = draft.submitted === job.id;
  draft.submitted = "";
  if (job.error && job.status === "failed") {
    showFailure(visit, job, job.error, isFromForm);
    return;
  }
  if (job.status !== "done") {
    const again = rescanButton(job, "Scan again");
    const stopped = notice("note", "Cancelled", "the scan was stopped, and has no result.", again);
    show(titleOfJob(job), jobHeading(job), stopped);
    return;
  }
  const [view, saving] = await Promise.all([getView(job.id, signal), saveControl(job, signal)]);
  show(titleOfJob(job), resultView(view, {
    actions: [...(saving ? [saving] : []), ...downloadButtons(job)],
    thumbnail: job.upload ? undefined : thumbnailsOf(subjectsOfJob(job), view.document.options, signal),
    manifest: job.options.manifest ? () => manifestButton(job) : undefined,
    rescan: rescanOf(job),
    choice: choiceIn(query),
    onChoose: (choice) => history.replaceState(null, "", withChoice(ADDRESS.job(job.id), choice)),
  }));
}
