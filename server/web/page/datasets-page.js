// All saved datasets, each with its latest version and the state of its watch.

import { el } from "./dom.js";
import { countOf } from "./format.js";
import { ADDRESS } from "./routes.js";
import { listLatest, listWatches } from "./saved-api.js";
import { table } from "./table.js";
import { versionPicks } from "./version-picks.js";
import { countedIn, timeElement, versionLink, versionNumbers } from "./versions.js";
import { watchBadge } from "./watch.js";
import { emptyState, pageHeading } from "./widgets.js";

const FIRST_DATASETS = 50;

/**
 * @param {boolean} canSave
 * @param {boolean} onlyReads
 */
function noDatasets(canSave, onlyReads) {
  if (onlyReads) return emptyState("No dataset is saved yet.");
  if (!canSave) return emptyState("This server saves no results, since it was started without a folder for its state.");
  return emptyState("No dataset is saved yet. Give a scan a name, and its result is kept permanently, ",
    "as a version with a URL. ", el("a", { href: ADDRESS.folder("") }, "Start a scan"));
}

/** @param {Visit} visit */
export async function datasetsPage({ signal, show }) {
  const [{ can_save: canSave, results }, watched] = await Promise.all([listLatest(signal), listWatches(signal)]);
  const watches = watched || [];
  const latest = new Map(results.map((saved) => [saved.name, saved]));
  const statuses = new Map(watches.map(({ name, status }) => [name, status]));
  // A watch has no version until its first check has succeeded.
  const names = [...new Set([...latest.keys(), ...statuses.keys()])].sort((a, b) => a.localeCompare(b));
  const { bar, tickBox } = versionPicks();

  /** @param {string} name */
  function cellsOf(name) {
    const [saved, status] = [latest.get(name), statuses.get(name)];
    return [
      el("div", { class: "ticked" }, saved && tickBox(saved), el("a", { href: ADDRESS.dataset(name) }, name)),
      saved
        ? el("div", {}, versionLink(saved), el("small", {}, ` (${countOf(saved.versions, "version")})`))
        : "none yet",
      saved && timeElement(saved.time),
      saved && countedIn(saved),
      saved && versionNumbers(saved),
      ...(watches.length > 0 ? [status ? watchBadge(status) : el("small", {}, "not watched")] : []),
    ];
  }

  const columns = ["Dataset", "Latest", "Saved", "Counted", "Mean ± std", ...(watches.length > 0 ? ["Watch"] : [])];
  const content = names.length === 0
    ? [noDatasets(canSave, !watched)]
    : [bar, table({ label: "Datasets", columns, kind: "words", first: FIRST_DATASETS }, names, cellsOf)];
  show("Datasets",
    pageHeading("Datasets", "Saved results, which never change and never expire."),
    el("div", { id: "datasets", class: "card saved" }, ...content));
}
