// What the dataset's files were taken for.

import { el } from "./dom.js";
import { formatCount } from "./format.js";
import { table } from "./table.js";
import { card } from "./widgets.js";

/** @param {Series} series */
export function isCounted({ role }) {
  return role === "images" || role === "channel";
}

/** @param {Series} series */
function roleOf(series) {
  if (series.role === "channel") return `channel ${series.channel}`;
  return isCounted(series) ? series.role : `${series.role} (left out)`;
}

/** @param {Series[]} series */
export function seriesCard(series) {
  const about = "What the files were taken for. Only images and channels are counted.";
  const columns = ["Series", "Role", "Kind", "Count"];
  return card({ id: "series", title: "Layout", about },
    table({ label: "Series", columns, kind: "words" }, series, (one) => [
      el("span", { class: "path" }, one.place || "(the whole source)"),
      roleOf(one),
      one.kinds.join(", ") || "unknown",
      formatCount(one.images),
    ]));
}
