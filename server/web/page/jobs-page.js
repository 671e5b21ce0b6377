// All jobs, and picking two to compare.

import { listJobs, poll } from "./api.js";
import { el, fill } from "./dom.js";
import { formatTime } from "./format.js";
import { titleOfJob } from "./job-names.js";
import { ADDRESS } from "./routes.js";
import { showInSteps } from "./table.js";
import { button, emptyState, optionList, notice, pageHeading } from "./widgets.js";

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
  const title = titleOfJob(job);
  const box = el("input", { type: "checkbox", "aria-label": `Compare ${title}` });
  box.addEventListener("change", () => onPick(box.checked));
  const badge = el("span");
  const images = el("span");
  const created = formatTime(job.created);
  /** @param {Job} now */
  function update({ status, progress }) {
    box.disabled = status !== "done";
    badge.className = `badge ${status}`;
    fill(badge, STATUS_LABELS[status]);
    fill(images, progress.counted);
  }
  update(job);
  const element = el("li", {},
    box,
    el("div", {}, el("a", { href: ADDRESS.job(job.id) }, title), optionList(job.options)),
    el("small", {}, images, el("time", { datetime: job.created }, created)),
    badge);
  return { element, update };
}

/** @param {Visit} visit */
export async function jobsPage({ signal, show }) {
  /** @type {string[]} */
  let picked = [];
  /** @type {Map<string, ReturnType<typeof jobRow>>} */
  let rows = new Map();
  const compare = button("Compare", () => (location.hash = ADDRESS.comparison(picked[0], picked[1])));
  compare.classList.add("primary");
  const list = el("ul", { id: "jobs" });
  const end = el("div");
  const outage = el("div");

  /** @param {string[]} ids */
  function pick(ids) {
    picked = ids.filter((id) => rows.has(id));
    compare.disabled = picked.length !== 2;
  }

  /** @param {Job[]} jobs */
  function arrange(jobs) {
    const rowOf = (/** @type {Job} */ job) => rows.get(job.id)
      || jobRow(job, (isPicked) => pick(isPicked ? [...picked, job.id] : picked.filter((id) => id !== job.id)));
    rows = new Map(jobs.map((job) => [job.id, rowOf(job)]));
    pick(picked);
    const focused = document.activeElement;
    const shown = Math.max(list.children.length, FIRST_JOBS);
    fill(list);
    fill(end, jobs.length > 0
      ? showInSteps(list, [...rows.values()], (row) => row.element, shown)
      : emptyState("No jobs yet. ", el("a", { href: ADDRESS.folder("") }, "Start a scan")));
    if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
  }

  async function refresh() {
    const jobs = await listJobs(signal);
    if (jobs.length !== rows.size || jobs.some((job) => !rows.has(job.id))) arrange(jobs);
    for (const job of jobs) {
      const row = rows.get(job.id);
      if (row) row.update(job);
    }
    fill(outage);
  }

  arrange(await listJobs(signal));
  show("Jobs",
    pageHeading("Jobs", "Select two finished jobs to compare them.", compare),
    el("div", { class: "card stack" }, outage, list, end));
  const lost = notice("warning", "Not up to date", "the server cannot be reached. Trying again…");
  await poll(signal, async () => (document.hidden ? undefined : refresh()), () => fill(outage, lost));
}
