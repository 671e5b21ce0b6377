import { channelChooser, channelLabel, channelName, hueOf } from "./channels.js";
import { el } from "./dom.js";
import { formatValue } from "./format.js";
import { axis, plot, stroke } from "./plot.js";
import { card, emptyState } from "./widgets.js";

/** @typedef {{name: string, histogram: Histogram}} NamedHistogram */

/** @typedef {{start: number, width: number, counts: number[]}} Bins */

/**
 * Each series' bins for a channel, and the widest of them, in which all are drawn.
 * @param {NamedHistogram[]} series
 * @param {number} channel
 */
function binsOf(series, channel) {
  const each = series.map(({ histogram: { start, width, counts } }) => {
    const own = channel % counts.length; // A gray dataset's one channel stands for each of another's three.
    return { start: start[own], width: width[own], counts: counts[own] };
  });
  return { each, grid: each.reduce((widest, bins) => (bins.width > widest.width ? bins : widest)) };
}

/**
 * Each bin's lowest value, and its percentage of the values. A narrower bin is shared out by its overlap.
 * @param {Bins} bins
 * @param {Bins} grid
 */
function binPoints({ start, width, counts }, grid) {
  const total = counts.reduce((sum, count) => sum + count, 0);
  if (width === grid.width) return counts.map((count, bin) => ({ x: start + bin * width, y: (100 * count) / total }));
  /** @type {Map<number, number>} */
  const shares = new Map();
  const add = (/** @type {number} */ place, /** @type {number} */ count) =>
    shares.set(place, (shares.get(place) || 0) + (100 * count) / total);
  counts.forEach((count, bin) => {
    const low = (start + bin * width - grid.start) / grid.width;
    const place = Math.floor(low);
    const inside = Math.min(((place + 1 - low) * grid.width) / width, 1);
    add(place, count * inside);
    if (inside < 1) add(place + 1, count * (1 - inside));
  });
  return [...shares].map(([place, y]) => ({ x: grid.start + place * grid.width, y }));
}

/**
 * @param {NamedHistogram[]} series
 * @param {string} name
 * @param {number} channel
 * @param {boolean} isLogarithmic
 */
function histogramPlot(series, name, channel, isLogarithmic) {
  const { each, grid } = binsOf(series, channel);
  const curves = each.map((bins) => binPoints(bins, grid));
  if (curves.every((points) => points.length === 0)) return emptyState("This channel has no values.");
  const percent = (/** @type {number} */ value) => `${Number(value.toPrecision(3))}%`;
  const isPowerOfTen = (/** @type {number} */ value) => Number.isInteger(Number(Math.log10(value).toFixed(6)));
  const callback = (/** @type {number} */ value) => (!isLogarithmic || isPowerOfTen(value) ? percent(value) : null);
  const callbacks = {
    title: (/** @type {ChartItem[]} */ items) => items.slice(0, 1).map((item) => `from ${formatValue(item.raw.x)}`),
    label: (/** @type {ChartItem} */ item) => `${series[item.datasetIndex].name}: ${percent(item.raw.y)}`,
  };
  return plot(`Histogram of ${channelName(name)}`, (color) => ({
    type: "line",
    data: {
      datasets: curves.map((data, index) => ({
        label: series[index].name,
        data,
        ...stroke(index, color(index === 0 ? hueOf(name) : "text")),
        pointRadius: data.length === 1 ? 4 : 0,
        backgroundColor: index === 0 ? color(hueOf(name), true) : "transparent",
        fill: "start",
        stepped: "middle",
      })),
    },
    options: {
      interaction: { mode: "nearest", axis: "x", intersect: false },
      scales: {
        x: axis("", { type: "linear" }),
        y: axis("", isLogarithmic
          ? { type: "logarithmic", ticks: { callback } }
          : { min: 0, ticks: { maxTicksLimit: 5, callback } }),
      },
      plugins: { legend: { display: series.length > 1 }, tooltip: { callbacks } },
    },
  }));
}

/**
 * @param {string[]} channels
 * @param {NamedHistogram[]} series One dataset, or two to lay over each other.
 */
export function histogramsCard(channels, series) {
  const logarithmic = el("input", { type: "checkbox" });
  const widthOf = (/** @type {number} */ channel) => {
    const { width } = binsOf(series, channel).grid;
    return width > 0 && el("small", {}, ` in bins of ${Number(width.toPrecision(4))}`);
  };
  const figure = (/** @type {number} */ channel) => el("figure", {},
    el("figcaption", {}, channelLabel(channels[channel]), widthOf(channel)),
    histogramPlot(series, channels[channel], channel, logarithmic.checked));
  const { picker, content, redraw } = channelChooser(channels, (shown) => [
    el("div", { class: "multiples" }, ...shown.map(figure)),
  ]);
  logarithmic.addEventListener("change", redraw);
  const actions = [picker, el("label", { class: "inline" }, logarithmic, "Log scale")];
  return card({ id: "histograms", title: "Histograms", about: "The share of values in each bin.", actions }, content);
}
