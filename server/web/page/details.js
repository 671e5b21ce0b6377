// The rest of the document: further numbers, where they came from, and what other options would add.

import { channelLabel } from "./channels.js";
import { dash, exactValue, NO_VALUES } from "./dashes.js";
import { el } from "./dom.js";
import { formatCount, formatShare } from "./format.js";
import { table } from "./table.js";
import { card, optionList } from "./widgets.js";

const UNCLIPPED_FLOATS = "the values are floats, whose type has no fixed range to be clipped to";

/** @type {{key: keyof Stats, options: ScanOptions, adds: string}[]} */
const OPTIONAL_RESULTS = [
  { key: "histogram", options: { histogram: true }, adds: "each channel's histogram" },
  { key: "groups", options: { group_by: 1 }, adds: "the folders side by side" },
  { key: "audit", options: { audit: true }, adds: "sizes, outliers, duplicates and clipping" },
  { key: "quantiles", options: { quantiles: [0.02, 0.5, 0.98] }, adds: "quantiles, such as the median" },
  { key: "covariance", options: { covariance: true }, adds: "the covariance of the channels" },
];

/**
 * Without those that only add results or choose among them, these are the options that change the numbers.
 * @param {ScanOptions} options
 */
export function shapingOptions(options) {
  const adding = ["input", "split", "classes", ...OPTIONAL_RESULTS.flatMap((result) => Object.keys(result.options))];
  return Object.fromEntries(Object.entries(options).filter(([name]) => !adding.includes(name)));
}

/** @param {Shown} shown */
function channelDetails({ document: stats, clipped: ends, noun }) {
  const { q, values, error } = stats.quantiles || { q: [], values: [], error: undefined };
  const clipped = ends ? [ends.low, ends.high] : [];
  const columns = [
    "Channel",
    "Values",
    ...q.map((share) => `Quantile ${share}`),
    ...(error ? ["Max. quantile error"] : []),
    ...(ends ? ["Clipped low", "Clipped high"] : []),
    `Mean of ${noun} stds`,
  ];
  /**
   * @param {number} channel
   * @param {string} reason Holds if the channel has values.
   */
  const unlessEmpty = (channel, reason) => (stats.count[channel] > 0 ? reason : NO_VALUES);
  const clippedShare = (/** @type {number | null} */ share, /** @type {number} */ channel) =>
    (share === null ? dash(unlessEmpty(channel, UNCLIPPED_FLOATS)) : formatShare(share));
  return table({ label: "More statistics", columns, first: 6 }, [...stats.channels.keys()], (channel) => [
    channelLabel(stats.channels[channel]),
    formatCount(stats.count[channel]),
    ...values.map((row) => exactValue(row[channel], NO_VALUES)),
    ...(error ? [exactValue(error[channel], NO_VALUES)] : []),
    ...clipped.map((shares) => clippedShare(shares[channel], channel)),
    exactValue(stats.mean_of_image_stds[channel], unlessEmpty(channel, `no ${noun} has two values, which a std needs`)),
  ]);
}

/** @param {Shown} shown */
export function detailsCard(shown) {
  const about = `Many tutorials call the mean of the ${shown.noun}s' own stds the std. Do not normalize with it.`;
  return card({ id: "details", title: "More statistics", about }, channelDetails(shown));
}

/**
 * @param {string[]} channels
 * @param {PerChannel[]} covariance
 */
export function covarianceCard(channels, covariance) {
  const shape = { label: "Covariance", columns: ["Channel", ...channels.map(channelLabel)], first: 6 };
  const cellsOf = (/** @type {number} */ row) => [
    channelLabel(channels[row]),
    ...covariance[row].map((value) => exactValue(value, "no pixel has a value in every channel")),
  ];
  return card({ id: "covariance", title: "Covariance" }, table(shape, [...channels.keys()], cellsOf));
}

/** @param {[Child, Child][]} pairs */
export function definitions(pairs) {
  return el("dl", {}, ...pairs.flatMap(([term, meaning]) => [el("dt", {}, term), el("dd", {}, meaning)]));
}

/** @param {Shown} shown */
export function originCard({ document: stats, version, counted }) {
  const groups = Object.keys(stats.groups || {}).length;
  return card({ id: "origin", title: "About this scan" }, definitions([
    ["Counted", counted + (groups === 1 ? ", all in one group" : "")],
    ["Options", Object.keys(stats.options).length > 0 ? optionList(stats.options) : "the defaults"],
    ["Fingerprint", el("code", {}, stats.dataset.fingerprint)],
    ["Shown by", `pixstat ${version}`],
  ]));
}

/**
 * @param {Stats} stats
 * @param {Live} live
 */
export function missingCard(stats, { rescan }) {
  const missing = OPTIONAL_RESULTS.filter(({ key }) => !stats[key]);
  if (missing.length === 0 || stats.redacted) return null;
  const actions = [rescan && rescan("Scan with these", Object.assign({}, ...missing.map(({ options }) => options)))];
  return card({ id: "missing", title: "Other options would add", actions },
    definitions(missing.map(({ options, adds }) => [optionList(options), adds])));
}
