// The comparison of two jobs' datasets.

import { compareJobs, getView } from "./api.js";
import { channelLabel, hasManyBands } from "./channels.js";
import { el } from "./dom.js";
import { countOf } from "./format.js";
import { histogramsCard } from "./histograms.js";
import { titleOf } from "./result.js";
import { ADDRESS } from "./routes.js";
import { bandsPlot, formatSpread, whiskerPlot } from "./spread-plots.js";
import { table } from "./table.js";
import { card, exactValue, flagList, notice, pageHeading } from "./widgets.js";

/**
 * @param {string} name
 * @param {Stats} stats
 * @param {string[]} channels
 * @returns {NamedSpread} In which a gray dataset's one channel stands for each of three.
 */
function spreadOver(name, { mean, std }, channels) {
  const widen = (/** @type {PerChannel} */ values) => channels.map((_, channel) => values[channel % values.length]);
  return { name, mean: widen(mean), std: widen(std) };
}

/**
 * @param {string} name
 * @param {string} id
 * @param {Stats} stats
 */
function sideCard(name, id, { dataset, images, options }) {
  return el("div", { class: "card" },
    el("h2", {}, `${name}: `, el("a", { href: ADDRESS.job(id) }, titleOf(dataset.sources))),
    el("p", { class: "muted" }, countOf(images.used, "image")),
    el("p", { class: "muted" }, flagList(options)));
}

/**
 * @param {Comparison} comparison
 * @param {NamedSpread[]} sides
 */
function differencesCard({ channels, shift, std_ratio: ratio, wasserstein }, sides) {
  const indices = [...channels.keys()];
  const measures = wasserstein ? [shift, ratio, wasserstein] : [shift, ratio];
  const columns = ["Channel", ...["Shift", "Std ratio", "Wasserstein"].slice(0, measures.length), "First", "Second"];
  const about = "Shift: how far the mean moves, in stds of the first dataset. Ratio: second std / first std. " + (
    wasserstein
      ? "Wasserstein: how far values move, on average, to turn one histogram into the other."
      : "With histograms in both jobs, there is a Wasserstein distance too.");
  const dash = "a dataset has no values in that channel, or that the first one's std is 0";
  return card({ id: "comparison", title: "Differences", about },
    hasManyBands(channels) ? bandsPlot(channels, sides) : whiskerPlot(channels, indices, sides),
    table({ label: "Differences", columns, dash }, indices, (channel) => [
      channelLabel(channels[channel]),
      ...measures.map((values) => exactValue(values[channel])),
      ...sides.map((side) => formatSpread(side, channel)),
    ]));
}

/** @param {Visit} visit */
export async function comparePage({ query, signal, show }) {
  const [first, second] = ["a", "b"].map((side) => query.get(side) || "none");
  const [comparison, { document: a }, { document: b }] = await Promise.all([
    compareJobs(first, second, signal),
    getView(first, signal),
    getView(second, signal),
  ]);
  const { channels, warnings } = comparison;
  const swap = el("a", { class: "button", href: ADDRESS.comparison(second, first) }, "Swap them");
  show("Comparison",
    pageHeading("Comparison", "How much the second dataset differs from the first.", swap),
    el("div", { class: "beside" }, sideCard("First", first, a), sideCard("Second", second, b)),
    ...warnings.map((warning) => notice("warning", "Warning", warning)),
    differencesCard(comparison, [spreadOver("First", a, channels), spreadOver("Second", b, channels)]),
    a.histogram && b.histogram && histogramsCard(channels, [
      { name: "First", histogram: a.histogram },
      { name: "Second", histogram: b.histogram },
    ]));
}
