// A document as the page and the report both show it.

import { adviceList } from "./advice.js";
import { auditCard, leakNotice } from "./audit.js";
import { hasManyBands } from "./channels.js";
import { covarianceCard, detailsCard, missingCard, originCard, shapingOptions } from "./details.js";
import { el } from "./dom.js";
import { countOf, formatCount } from "./format.js";
import { groupsCard } from "./groups.js";
import { histogramsCard } from "./histograms.js";
import { numbersCard } from "./numbers.js";
import { problemsCard, skippedCard } from "./problems.js";
import { isCounted, seriesCard } from "./series.js";
import { sizesCard } from "./sizes.js";
import { snippetsCard } from "./snippets.js";
import { flagList, jumpButton, notice, pageHeading } from "./widgets.js";

const MAX_SOURCES_IN_TITLE = 3;

/** @param {string[]} sources */
export function titleOf(sources) {
  const more = sources.length - MAX_SOURCES_IN_TITLE;
  return sources.slice(0, MAX_SOURCES_IN_TITLE).join(", ") + (more > 0 ? ` and ${formatCount(more)} more` : "");
}

/** @param {Stats} stats */
function summaryOf({ images, channels, options, series = [] }) {
  const facts = [countOf(images.used, "image"), countOf(channels.length, hasManyBands(channels) ? "band" : "channel")];
  if (images.failed > 0) facts.push(`${formatCount(images.failed)} left out`);
  else if (series.every(isCounted)) facts.push("none left out");
  if (images.skipped > 0) facts.push(`${countOf(images.skipped, "other file")} skipped`);
  const shaping = shapingOptions(options);
  return el("span", {}, facts.join(" · "), ...(Object.keys(shaping).length > 0 ? [" · ", flagList(shaping)] : []));
}

/**
 * @param {Stats} stats
 * @param {Live} live
 */
function warningsOf({ warnings }, { rescan }) {
  return warnings.map(({ kind, message, advice = [] }) => {
    if (kind === "labels") {
      // The option foreground needs the labels as labels.
      const countAll = rescan && rescan("Count every file", { layout: "files", foreground: false });
      return notice("note", "Layout", message, countAll);
    }
    return notice("warning", "Warning", message, adviceList(advice, rescan));
  });
}

/**
 * @param {Stats} stats
 * @param {HTMLElement} list
 */
function leftOutNotice({ images }, list) {
  const jump = jumpButton("See which", list);
  const all = countOf(images.used + images.failed, "image");
  return notice("warning", "Left out", `${formatCount(images.failed)} of ${all} could not be used.`, jump);
}

/**
 * @param {View} view
 * @param {Live} live
 */
export function resultView(view, live = {}) {
  const stats = view.document;
  const { channels, histogram, groups, audit, covariance, sampling } = stats;
  const { shard } = stats.options;
  const problems = stats.images.failed > 0 && problemsCard(stats);
  const audited = audit && auditCard(audit, live);
  return el("article", { id: "result", class: "stack" },
    pageHeading(titleOf(stats.dataset.sources), summaryOf(stats), ...(live.actions || [])),
    sampling && notice("note", "Sample", sampling.note),
    typeof shard === "string" && notice("note", "Shard", `These numbers cover only shard ${shard}.`),
    ...warningsOf(stats, live),
    audit && audited && leakNotice(audit, audited),
    problems && leftOutNotice(stats, problems),
    el("div", { class: hasManyBands(channels) ? "stack" : "beside" }, numbersCard(view), snippetsCard(view.snippets)),
    stats.series && seriesCard(stats.series),
    histogram && histogramsCard(channels, [{ name: "Pixels", histogram }]),
    groups && Object.keys(groups).length > 1 && groupsCard(channels, groups),
    audit && sizesCard(audit.sizes),
    audited,
    problems,
    stats.skipped_files && skippedCard(stats.skipped_files, stats.images.skipped),
    detailsCard(stats),
    covariance && covarianceCard(channels, covariance),
    el("div", { class: "beside" }, originCard(view), missingCard(stats, live)));
}
