import { el } from "./dom.js";
import { capitalized, countOf, formatCount, formatShare } from "./format.js";
import { axis, plot } from "./plot.js";
import { table } from "./table.js";
import { card } from "./widgets.js";

const MAX_COMMON_SIZES = 3;
/** @type {Record<number, string>} */
const QUANTILE_NAMES = { 0: "Minimum", 0.5: "Median", 1: "Maximum" };
/** @type {Record<string, string>} What has only a width and a height. */
const FLAT_PARTS = { clip: "frame", volume: "slice" };

/** @param {ImageSize} size */
function formatSize({ width, height, depth }) {
  return [width, height, depth].filter(Boolean).join(" × ");
}

/**
 * @param {ImageSize} size
 * @param {string} noun
 */
function onlySize(size, noun) {
  const part = !size.depth && FLAT_PARTS[noun];
  const subject = part || size.images > 1 ? `Every ${part || noun}` : `The ${noun}`;
  return `${subject} is ${formatSize(size)} ${size.depth ? "voxels" : "pixels"}.`;
}

/**
 * @param {ImageSize[]} cells
 * @param {string} noun
 */
function sizesPlot(cells, noun) {
  const maxImages = Math.max(...cells.map((cell) => cell.images));
  const radius = (/** @type {number} */ images) => 3 + 13 * Math.sqrt((images - 1) / maxImages);
  const label = (/** @type {ChartItem} */ { dataIndex }) =>
    `about ${formatSize(cells[dataIndex])}: ${countOf(cells[dataIndex].images, noun)}`;
  /**
   * A few giants would press all others into a corner of a linear axis.
   * @param {"width" | "height"} side
   */
  function sideAxis(side) {
    const smallest = Math.min(...cells.map((cell) => cell[side]));
    const largest = Math.max(...cells.map((cell) => cell[side]));
    if (largest < 8 * smallest) return axis(side, { grace: "8%", ticks: { maxTicksLimit: 6, precision: 0 } });
    const [min, max] = [smallest / 1.2, largest * 1.2];
    const powers = Array.from({ length: 32 }, (_, power) => ({ value: 2 ** power }));
    return axis(`${side} (log scale)`, {
      type: "logarithmic",
      min,
      max,
      ticks: { maxRotation: 0, callback: formatCount },
      afterBuildTicks: (/** @type {{ticks: object[]}} */ scale) =>
        (scale.ticks = powers.filter(({ value }) => value >= min && value <= max)),
    });
  }
  return plot("Sizes, width against height", (color) => ({
    type: "bubble",
    data: {
      datasets: [{
        data: cells.map(({ width, height, images }) => ({ x: width, y: height, r: radius(images) })),
        backgroundColor: color("accent", true),
        borderColor: color("accent"),
      }],
    },
    options: {
      scales: { x: sideAxis("width"), y: sideAxis("height") },
      plugins: { legend: { display: false }, tooltip: { callbacks: { label } } },
    },
  }));
}

/**
 * @param {Audit["sizes"]} sizes
 * @param {string} noun What was counted.
 */
export function sizesCard(sizes, noun) {
  const { depth } = sizes;
  const head = { id: "sizes", title: `${capitalized(noun)} sizes` };
  if (sizes.distinct === 1) return card({ ...head, about: onlySize(sizes.common[0], noun) });
  const columns = ["Quantile", "Width", "Height", ...(depth ? ["Slices"] : []), "Aspect ratio"];
  const quantiles = table({ label: "Quantiles of the sizes", columns }, [...sizes.q.keys()], (index) => [
    QUANTILE_NAMES[sizes.q[index]] || formatShare(sizes.q[index]),
    formatCount(sizes.width[index]),
    formatCount(sizes.height[index]),
    ...(depth ? [formatCount(depth[index])] : []),
    sizes.aspect_ratio[index].toFixed(2),
  ]);
  const common = sizes.common.filter((size) => size.images > 1).slice(0, MAX_COMMON_SIZES)
    .map((size) => `${formatSize(size)} (${countOf(size.images, noun)})`);
  const mostOften = common.length > 0 ? `, most often ${common.join(", ")}` : "";
  const about = `${countOf(sizes.distinct, "size")}${mostOften}. Larger circles mean more ${noun}s.`;
  return card({ ...head, about }, el("div", { class: "beside" }, sizesPlot(sizes.cells, noun), quantiles));
}
