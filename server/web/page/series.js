// What the dataset's files were taken for.

import { NO_VALUES } from "./dashes.js";
import { el } from "./dom.js";
import { formatCount } from "./format.js";
import { spreadList } from "./inputs.js";
import { spreadValue } from "./spread-plots.js";
import { table } from "./table.js";
import { card } from "./widgets.js";

const SERIES_CHANNELS = 4;

/** @param {Series} series */
function roleOf(series) {
  if (series.role === "channel") return `channel ${series.channel}`;
  return series.role === "images" ? series.role : `${series.role} (left out)`;
}

/** @param {Series} series */
function placeOf({ name, place, patterns = [] }) {
  const globs = patterns.map((glob) => el("div", { class: "path muted" }, glob));
  return el("div", {}, el("div", { class: "path" }, name || place || "(the whole source)"), ...globs);
}

/** @param {Series} series */
function numbersOf({ channels, mean, std, scale, count = [] }) {
  if (!channels || !mean || !std || channels.length === 0) return "not read";
  const hasBlendedValues = count.some((values, channel) => values > 0 && mean[channel] === null);
  const reason = hasBlendedValues ? "resizing blends the labels, so their values would not be classes" : NO_VALUES;
  return el("div", {},
    channels.length > 1
      ? spreadList({ channels, mean, std }, SERIES_CHANNELS, reason)
      : el("div", {}, spreadValue({ mean, std }, 0, reason)),
    scale !== 1 && el("small", {}, `divided by ${scale}`));
}

/** @param {Series[]} series */
export function seriesCard(series) {
  const about = "The role of each set of files. Only images and channels are counted.";
  // A stored document may have no numbers for its series.
  const hasNumbers = series.some(({ mean }) => mean);
  const hasInputs = new Set(series.flatMap(({ input }) => input || [])).size > 1;
  const columns = ["Series", "Role", "Kind", "Count", ...(hasNumbers ? ["Mean ± std"] : [])];
  return card({ id: "series", title: "Layout", about },
    table({ label: "Series", columns, kind: "words" }, series, (one) => [
      placeOf(one),
      roleOf(one) + (hasInputs && one.input ? ` of ${one.input}` : ""),
      one.kinds.join(", ") || "unknown",
      formatCount(one.images),
      ...(hasNumbers ? [numbersOf(one)] : []),
    ]));
}
