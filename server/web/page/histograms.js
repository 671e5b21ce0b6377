import { channelChooser, channelLabel, channelName, hueOf } from "./channels.js";
import { el } from "./dom.js";
import { formatValue } from "./format.js";
import { axis, plot, stroke } from "./plot.js";
import { card, emptyState } from "./widgets.js";

/** @typedef {{name: string, histogram: Histogram}} NamedHistogram */

/**
 * Each bin's lowest value, and its percentage of the values, as if the bins were `perWidth` wide.
 * @param {Histogram} histogram
 * @param {number} channel
 * @param {number} perWidth
 */
function binPoints({ start, width, counts }, channel, perWidth) {
  const total = counts[channel].reduce((sum, count) => sum + count, 0);
  const factor = (100 / total) * (width[channel] > 0 ? perWidth / width[channel] : 1);
  return counts[channel].map((count, bin) => ({ x: start[channel] + bin * width[channel], y: count * factor }));
}

/**
 * @param {NamedHistogram[]} series
 * @param {string} name
 * @param {number} channel
 * @param {boolean} isLogarithmic
 */
function histogramPlot(series, name, channel, isLogarithmic) {
  // A gray dataset's one channel stands for each of another's three.
  const own = (/** @type {Histogram} */ histogram) => channel % histogram.counts.length;
  // The narrowest, so that no share comes out above 100%.
  const width = Math.min(...series.map(({ histogram }) => histogram.width[own(histogram)] || Infinity));
  const curves = series.map(({ histogram }) => binPoints(histogram, own(histogram), width));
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
  const figure = (/** @type {number} */ channel) => el("figure", {},
    el("figcaption", {}, channelLabel(channels[channel])),
    histogramPlot(series, channels[channel], channel, logarithmic.checked));
  const { picker, content, redraw } = channelChooser(channels, (shown) => [
    el("div", { class: "multiples" }, ...shown.map(figure)),
  ]);
  logarithmic.addEventListener("change", redraw);
  const actions = [picker, el("label", { class: "inline" }, logarithmic, "Log scale")];
  return card({ id: "histograms", title: "Histograms", about: "The share of pixels at each value.", actions }, content);
}
