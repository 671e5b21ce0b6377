// Mean and std: what the scan is for.

import { channelLabel, hasManyBands } from "./channels.js";
import { copyButton } from "./copy.js";
import { dash, exactValue, NO_VALUES } from "./dashes.js";
import { el } from "./dom.js";
import { formatValue } from "./format.js";
import { bandsPlot } from "./spread-plots.js";
import { table } from "./table.js";
import { card } from "./widgets.js";

/** @param {number | null} error */
function sampleError(error) {
  const reason = "the sample is too small to estimate the error";
  return el("small", {}, " ± ", error === null ? dash(reason) : formatValue(error));
}

/** @param {Stats} stats */
function numbersTable(stats) {
  /**
   * @param {PerChannel} values
   * @param {PerChannel | undefined} errors
   * @param {number} channel
   */
  const estimate = (values, errors, channel) => el("span", {},
    el("strong", {}, exactValue(values[channel], NO_VALUES)),
    errors && values[channel] !== null && sampleError(errors[channel]));
  const { sampling } = stats;
  const columns = ["Channel", "Mean", "Std", "Min", "Max"];
  return table({ label: "Mean and std", columns }, [...stats.channels.keys()], (channel) => [
    channelLabel(stats.channels[channel]),
    estimate(stats.mean, sampling && sampling.mean_error, channel),
    estimate(stats.std, sampling && sampling.std_error, channel),
    exactValue(stats.min[channel], NO_VALUES),
    exactValue(stats.max[channel], NO_VALUES),
  ]);
}

/**
 * @param {Shown} shown
 * @param {string} subject The input and split that they are of, if there are others.
 */
export function numbersCard({ document: stats, values: meaning, counted }, subject) {
  const about = `${subject && `Of ${subject}: ${counted}. `}Values are ${meaning}.`;
  const list = (/** @type {PerChannel} */ values) => `[${values.map(String).join(", ")}]`;
  const actions = [copyButton("Copy mean", list(stats.mean)), copyButton("Copy std", list(stats.std))];
  const head = { id: "numbers", title: "Mean and std", about, actions };
  if (!hasManyBands(stats.channels)) return card(head, numbersTable(stats));
  const empty = stats.mean.filter((mean) => mean === null).length;
  return card(head,
    bandsPlot(stats.channels, [{ name: "mean", mean: stats.mean, std: stats.std }]),
    empty > 0 && el("p", { class: "muted" }, `Gaps are bands with no values: ${empty} of ${stats.channels.length}.`),
    el("details", {}, el("summary", {}, "Each band's numbers"), numbersTable(stats)));
}
