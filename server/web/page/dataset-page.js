// One saved dataset: its watch and its versions, or the result of one version.

import { actionButton } from "./actions.js";
import { getView } from "./api.js";
import { datasetsPage } from "./datasets-page.js";
import { el, fill } from "./dom.js";
import { resultDownloads } from "./downloads.js";
import { countOf } from "./format.js";
import { historyCard } from "./history.js";
import { savedId } from "./result-ids.js";
import { resultView } from "./result.js";
import { ADDRESS, choiceIn, withChoice } from "./routes.js";
import { getWatch, listVersions } from "./saved-api.js";
import { table } from "./table.js";
import { thumbnailsOf } from "./thumbnails.js";
import { versionPicks } from "./version-picks.js";
import { copyUrlButton, countedIn, timeElement, versionLink, versionNumbers } from "./versions.js";
import { watchCard } from "./watch.js";
import { card, emptyState, pageHeading } from "./widgets.js";

const VERSIONS_AT_ONCE = 500;
const FIRST_VERSIONS = 20;

/**
 * @param {SavedVersion[]} versions
 * @param {ReturnType<typeof versionPicks>} picks
 */
function versionsCard(versions, { bar, tickBox }) {
  const columns = ["Version", "Saved", "Counted", "Mean ± std", "Fingerprint", "URL"];
  const about = "Commands and Python take a version's URL in place of a file.";
  const element = card({ id: "versions", title: "Versions", about },
    bar,
    table({ label: "Versions", columns, kind: "words", first: FIRST_VERSIONS }, versions, (saved) => [
      el("div", { class: "ticked" }, tickBox(saved), versionLink(saved)),
      timeElement(saved.time),
      countedIn(saved),
      versionNumbers(saved),
      el("code", {}, saved.fingerprint),
      copyUrlButton(savedId(saved.name, saved.version)),
    ]));
  element.classList.add("saved");
  return element;
}

/**
 * @param {Visit} visit
 * @param {string} name
 */
async function showVersions({ signal, show }, name) {
  /** @type {SavedVersion[]} */
  let versions = [];
  const picks = versionPicks();
  const [count, lists] = [el("span"), el("div", { class: "stack", tabindex: -1 })];
  const watch = watchCard(name, refresh);
  const older = actionButton("Load older versions", async () => {
    await load(versions);
    if (older.hidden) lists.focus({ preventScroll: true });
  });

  /** @param {SavedVersion[]} newer Those to keep, and to go on from. */
  async function load(newer) {
    // One more than is shown tells whether there are others.
    const limit = VERSIONS_AT_ONCE + 1;
    const range = newer.length > 0 ? { limit, before: newer[newer.length - 1].version } : { limit };
    const found = await listVersions(name, range, signal);
    versions = [...newer, ...found.slice(0, VERSIONS_AT_ONCE)];
    older.hidden = found.length < limit;
    fill(count, (older.hidden ? "" : "The latest ") + countOf(versions.length, "version"));
    fill(lists, ...(versions.length > 0
      ? [historyCard(versions), versionsCard(versions, picks)]
      : [emptyState("Nothing is saved under this name. ", el("a", { href: ADDRESS.datasets }, "See all datasets"))]));
  }

  async function refresh() {
    await Promise.all([getWatch(name, signal).then(watch.update), load([])]);
  }

  await refresh();
  show(name, pageHeading(name, count, older), watch.element, lists);
}

/**
 * @param {Visit} visit
 * @param {string} name
 * @param {string} asked A version, or "latest".
 */
async function showVersion({ query, signal, show }, name, asked) {
  // The downloads and the URL must stay those of the numbers shown, even if another version is saved meanwhile.
  const [latest] = asked === "latest" ? await listVersions(name, { limit: 1 }, signal) : [];
  const version = latest ? latest.version : asked;
  const id = savedId(name, version);
  const view = await getView(id, signal);
  const { dataset: { sources }, options } = view.document;
  show(id, resultView(view, {
    title: id,
    actions: [
      el("a", { class: "button", href: ADDRESS.dataset(name) }, "All versions"),
      copyUrlButton(id),
      ...resultDownloads(id, (ending) => `${name}-${version}-${ending}`),
    ],
    thumbnail: thumbnailsOf(sources, options, signal),
    choice: choiceIn(query),
    onChoose: (choice) => history.replaceState(null, "", withChoice(ADDRESS.result(id), choice)),
  }));
}

/** @param {Visit} visit */
export function datasetPage(visit) {
  const name = visit.query.get("name");
  if (!name) return datasetsPage(visit);
  const version = visit.query.get("version");
  return version ? showVersion(visit, name, version) : showVersions(visit, name);
}
