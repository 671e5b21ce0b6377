// Every input's numbers, side by side.

import { channelLabel, hasManyBands } from "./channels.js";
import { dashLegend, NO_VALUES } from "./dashes.js";
import { el } from "./dom.js";
import { countOf, splitName } from "./format.js";
import { spreadValue } from "./spread-plots.js";
import { showInSteps } from "./table.js";
import { card } from "./widgets.js";

const FIRST_INPUTS = 12;
const LISTED_CHANNELS = 16;
const LISTED_PATTERNS = 3;

/**
 * The first channels, each with its mean ± std.
 * @param {Spread & {channels: string[]}} spread
 */
export function spreadList(spread, most = LISTED_CHANNELS, reason = NO_VALUES) {
  const rows = spread.channels.slice(0, most).map((name, channel) =>
    el("li", {}, channelLabel(name), " ", el("span", {}, spreadValue(spread, channel, reason))));
  const more = spread.channels.length - rows.length;
  return el("ul", { class: hasManyBands(spread.channels) ? "spreads many" : "spreads" },
    ...rows,
    more > 0 && el("li", {}, el("small", {}, `and ${more} more`)));
}

/** @param {Input & {counted: string}} input */
function inputTile(input) {
  const { name, patterns, counted, dtype, scale } = input;
  const isCut = patterns.length > LISTED_PATTERNS;
  const [spreads, legend] = [spreadList(input), dashLegend()];
  legend.explain(spreads, name);
  return el("li", {},
    el("h3", {}, name),
    el("p", { class: "muted" }, `${counted} · ${dtype}${scale === 1 ? "" : ` / ${scale}`}`),
    el("p", { class: "path muted" }, patterns.slice(0, LISTED_PATTERNS).join(", ") + (isCut ? ", …" : "")),
    spreads,
    legend.element);
}

/** @param {View} view */
export function inputsCard({ document: { inputs = [], split }, counted_by_input: counts }) {
  const about = `Each is counted separately. Mean ± std${split ? ` in ${splitName(split)}` : ""}.`;
  const tiles = el("ul", { class: "tiles" });
  return card({ id: "inputs", title: countOf(inputs.length, "input"), about },
    tiles,
    showInSteps(tiles, inputs.map((input, index) => ({ ...input, counted: counts[index] })), inputTile, FIRST_INPUTS));
}
