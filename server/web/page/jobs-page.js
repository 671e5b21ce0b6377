// All jobs, and picking two to compare.

import { listJobs, pause } from "./api.js";
import { el, fill } from "./dom.js";
import { countOf } from "./format.js";
import { titleOf } from "./result.js";
import { ADDRESS } from "./routes.js";
import { showInSteps } from "./table.js";
import { button, emptyState, flagList, pageHeading } from "./widgets.js";

const REFRESH_MS = 1500;
const FIRST_JOBS = 50;
const STATUS_LABELS = {
  queued: "○ Queued",
  running: "◐ Running",
  done: "✓ Done",
  failed: "✕ Failed",
  cancelled: "– Cancelled",
};

/**
 * A row is updated in place, so that it keeps its tick and the focus.
 * @param {Job} job
 * @param {(isPicked: boolean) => void} onPick
 */
function jobRow(job, onPick) {
  const title = titleOf(job.sources);
  const box = el("input", { type: "checkbox", "aria-label": `Compare ${title}` });
  box.addEventListener("change", () => onPick(box.checked));
  const badge = el("span");
  const images = el("span");
  const created = new Date(job.created).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  /** @param {Job} now */
  function update({ status, progress }) {
    box.disabled = status !== "done";
    badge.className = `badge ${status}`;
    fill(badge, STATUS_LABELS[status]);
    fill(images, countOf(progress.images, "image"));
  }
  update(job);
  const element = el("li", {},
    box,
    el("div", {}, el("a", { href: ADDRESS.job(job.id) }, title), flagList(job.options)),
    el("small", {}, images, el("time", { datetime: job.created }, created)),
    badge);
  return { element, update };
}

/** @param {Visit} visit */
export async function jobsPage({ signal, show }) {
  let jobs = await listJobs(signal);
  if (jobs.length === 0) {
    const start = el("a", { href: ADDRESS.folder("") }, "Start a scan");
    show("Jobs", pageHeading("Jobs", null), el("div", { class: "card" }, emptyState("No jobs yet. ", start)));
    return;
  }

  /** @type {string[]} */
  let picked = [];
  const compare = button("Compare", () => (location.hash = ADDRESS.comparison(picked[0], picked[1])));
  compare.classList.add("primary");
  compare.disabled = true;
  const rows = new Map(jobs.map((job) => [job.id, jobRow(job, (isPicked) => {
    picked = isPicked ? [...picked, job.id] : picked.filter((id) => id !== job.id);
    compare.disabled = picked.length !== 2;
  })]));
  const list = el("ul", { id: "jobs" });
  const more = showInSteps(list, [...rows.values()], (row) => row.element, FIRST_JOBS);
  show("Jobs",
    pageHeading("Jobs", "Tick two finished jobs to compare them.", compare),
    el("div", { class: "card" }, list, more));

  while (!signal.aborted && jobs.some((job) => !job.ended)) {
    await pause(REFRESH_MS);
    jobs = await listJobs(signal);
    for (const job of jobs) {
      const row = rows.get(job.id);
      if (row) row.update(job);
    }
  }
}
