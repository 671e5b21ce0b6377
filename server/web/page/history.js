// Each channel's mean and std over a dataset's versions.

import { channelChooser, channelName, hueOf } from "./channels.js";
import { el, fill } from "./dom.js";
import { formatTime, formatValue } from "./format.js";
import { axis, plot, stroke } from "./plot.js";
import { MARKERS } from "./spread-plots.js";
import { inputsIn } from "./versions.js";
import { card } from "./widgets.js";

/** For channels that are not named after a colour. */
const LINE_HUES = ["accent", "amber", "text", "gray"];
/** Past so many versions, markers would hide the lines. */
const MAX_MARKED_VERSIONS = 60;

/** @typedef {{saved: SavedVersion, input: SavedInput | undefined}} Step */

/**
 * Channels are matched by name. A version that lacks one leaves a gap in its line.
 * @param {Step[]} steps
 * @param {string} channel
 * @param {"mean" | "std"} measure
 */
function valuesOver(steps, channel, measure) {
  return steps.map(({ input }) => {
    const index = input ? input.channels.indexOf(channel) : -1;
    return input && index >= 0 ? input[measure][index] : null;
  });
}

/**
 * @param {Step[]} steps
 * @param {string[]} channels
 * @param {"mean" | "std"} measure
 */
function historyPlot(steps, channels, measure) {
  const callbacks = {
    title: (/** @type {ChartItem[]} */ items) =>
      items.slice(0, 1).map(({ label, dataIndex }) => `Version ${label}, ${formatTime(steps[dataIndex].saved.time)}`),
    label: (/** @type {ChartItem} */ item) => `${channelName(channels[item.datasetIndex])}: ${formatValue(item.raw)}`,
  };
  return plot(`The ${measure} of each channel over the versions`, (color) => ({
    type: "line",
    data: {
      labels: steps.map(({ saved }) => saved.version),
      datasets: channels.map((channel, place) => {
        const data = valuesOver(steps, channel, measure);
        const ink = color(hueOf(channel) === "accent" ? LINE_HUES[place] : hueOf(channel));
        const isAlone = (/** @type {number} */ index) => [-1, 1].every((by) => typeof data[index + by] !== "number");
        return {
          label: channelName(channel),
          data,
          ...stroke(0, ink),
          backgroundColor: ink,
          pointStyle: MARKERS[place],
          pointRadius: data.map((_, index) => (steps.length <= MAX_MARKED_VERSIONS || isAlone(index) ? 4 : 0)),
        };
      }),
    },
    options: {
      interaction: { mode: "index", intersect: false },
      scales: {
        x: axis("version", { offset: true, grid: { display: false }, ticks: { autoSkipPadding: 24, maxRotation: 0 } }),
        y: axis(measure, { grace: "10%" }),
      },
      plugins: { legend: { labels: { usePointStyle: true, boxHeight: 7 } }, tooltip: { callbacks } },
    },
  }));
}

/** @param {Step[]} steps */
function historyPlots(steps) {
  const newestFirst = [...steps].reverse();
  const channels = [...new Set(newestFirst.flatMap(({ input }) => (input ? input.channels : [])))];
  const hasGaps = steps.some(({ input }) => !input || input.channels.length < channels.length);
  const { picker, content } = channelChooser(channels, (shown) => {
    const names = shown.map((channel) => channels[channel]);
    return [el("div", { class: "beside" }, historyPlot(steps, names, "mean"), historyPlot(steps, names, "std"))];
  });
  return [picker, content, hasGaps && el("p", { class: "muted" }, "A gap is a version without that channel.")];
}

/** @param {SavedVersion[]} versions Newest first. */
export function historyCard(versions) {
  const hasSeveral = versions.some(({ inputs }) => inputs.length > 1);
  const names = new Set(versions.flatMap((saved) => inputsIn(saved).map(({ name }) => name)));
  const menu = el("select", { name: "input" }, ...[...names].map((value) => el("option", { value }, value)));
  const plots = el("div", { class: "stack" });
  const inputOf = (/** @type {SavedVersion} */ saved) =>
    inputsIn(saved).find(({ name }) => !hasSeveral || name === menu.value);
  const oldestFirst = [...versions].reverse();
  const draw = () => fill(plots, ...historyPlots(oldestFirst.map((saved) => ({ saved, input: inputOf(saved) }))));
  menu.addEventListener("change", draw);
  draw();
  const about = versions.length === 1 ? "There is one version so far. Later ones will continue the lines." : "";
  const actions = [hasSeveral && el("label", { class: "inline" }, "Input", menu)];
  return card({ id: "history", title: "Mean and std over the versions", about, actions }, plots);
}
