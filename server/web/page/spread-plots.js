// Plots of mean ± std.

import { channelName, hueOf } from "./channels.js";
import { dash, NO_VALUES } from "./dashes.js";
import { formatValue } from "./format.js";
import { axis, plot, stroke } from "./plot.js";

const SERIES_HUES = ["accent", "amber"];
export const MARKERS = ["circle", "triangle", "rect", "rectRot"];
// A long name keeps this many characters at each end, because either end may distinguish it.
const TICK_END = 10;

/**
 * The mean, moved by so many stds.
 * @param {Spread} spread
 * @param {number} stds
 */
function offsetMeans({ mean, std }, stds) {
  return mean.map((value, channel) => (value === null ? null : value + stds * (std[channel] || 0)));
}

/**
 * @param {Spread} spread
 * @param {number} channel
 */
function formatSpread({ mean, std }, channel) {
  return mean[channel] === null ? formatValue(null) : `${formatValue(mean[channel])} ± ${formatValue(std[channel])}`;
}

/**
 * Mean ± std, for a table or a list.
 * @param {Spread} spread
 * @param {number} channel
 * @param {string} reason Why it may be missing.
 */
export function spreadValue(spread, channel, reason = NO_VALUES) {
  return spread.mean[channel] === null ? dash(reason) : formatSpread(spread, channel);
}

/**
 * A line along the bands in a ribbon of one std, for one dataset or two.
 * @param {string[]} channels
 * @param {NamedSpread[]} series
 */
export function bandsPlot(channels, series) {
  // Each series is three of the chart's: the line, and the ribbon's two edges.
  const isLine = (/** @type {ChartItem} */ item) => item.datasetIndex % 3 === 0;
  const edge = { borderWidth: 0, pointRadius: 0, pointHoverRadius: 0 };
  const callbacks = {
    title: (/** @type {ChartItem[]} */ items) => items.slice(0, 1).map((item) => channelName(item.label)),
    label: (/** @type {ChartItem} */ item) => formatSpread(series[item.datasetIndex / 3], item.dataIndex),
  };
  return plot("Mean and std along the bands", (color) => ({
    type: "line",
    data: {
      labels: channels,
      datasets: series.flatMap((spread, index) => {
        const hue = SERIES_HUES[index];
        const backgroundColor = color(hue, true);
        return [
          { label: spread.name, data: spread.mean, backgroundColor, ...stroke(index, color(hue)), pointRadius: 1 },
          { data: offsetMeans(spread, -1), ...edge },
          { data: offsetMeans(spread, 1), ...edge, fill: "-1", backgroundColor },
        ];
      }),
    },
    options: {
      interaction: { mode: "index", intersect: false },
      scales: {
        x: axis("band", { grid: { display: false }, ticks: { autoSkipPadding: 24, maxRotation: 0 } }),
        y: axis("mean ± std"),
      },
      plugins: {
        legend: { display: series.length > 1, labels: { filter: isLine } },
        tooltip: { filter: isLine, callbacks },
      },
    },
  }));
}

/**
 * A row for each spread, in which each channel has a marker at its mean on a line of one std either way.
 * @param {string[]} channels
 * @param {number[]} shown
 * @param {NamedSpread[]} rows
 */
export function whiskerPlot(channels, shown, rows) {
  // A whisker is four points: its start, the mean, its end, and a gap before the next.
  const isMean = (/** @type {ChartItem} */ item) => item.dataIndex % 4 === 1;
  const rowOf = (/** @type {ChartItem} */ item) => rows[Math.floor(item.dataIndex / 4)];
  const whiskers = (/** @type {number} */ place) => rows.flatMap((row, index) => {
    const y = index + (place - (shown.length - 1) / 2) * 0.2;
    return [...[-1, 0, 1].map((stds) => ({ x: offsetMeans(row, stds)[shown[place]], y })), { x: null, y: null }];
  });
  const tickOf = (/** @type {number} */ index) => {
    const { name } = rows[index];
    return name.length > 2 * TICK_END + 1 ? `${name.slice(0, TICK_END)}…${name.slice(-TICK_END)}` : name;
  };
  const callbacks = {
    title: (/** @type {ChartItem[]} */ items) => items.slice(0, 1).map((item) => rowOf(item).name),
    label: (/** @type {ChartItem} */ item) => formatSpread(rowOf(item), shown[item.datasetIndex]),
  };
  const y = {
    reverse: true,
    min: -0.5,
    max: rows.length - 0.5,
    grid: { display: false, drawBorder: false },
    ticks: { autoSkip: false, callback: tickOf },
    afterBuildTicks: (/** @type {{ticks: object[]}} */ scale) => (scale.ticks = rows.map((_, value) => ({ value }))),
  };
  const element = plot("Mean and std, side by side", (color) => ({
    type: "scatter",
    data: {
      datasets: shown.map((channel, place) => ({
        label: channelName(channels[channel]),
        data: whiskers(place),
        showLine: true,
        ...stroke(0, color(hueOf(channels[channel]))),
        backgroundColor: color(hueOf(channels[channel])),
        pointStyle: MARKERS[place],
        pointRadius: (/** @type {ChartItem} */ item) => (isMean(item) ? 4 : 0),
      })),
    },
    options: {
      scales: { x: axis("mean ± std"), y },
      plugins: { legend: { labels: { usePointStyle: true, boxHeight: 7 } }, tooltip: { filter: isMean, callbacks } },
    },
  }));
  element.style.height = `${96 + rows.length * (16 + 10 * shown.length)}px`;
  return element;
}
