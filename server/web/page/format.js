// Numbers and options as text. Always with a decimal point, as in the code that they are pasted into.

export const NO_VALUE = "–";

/** @param {number | null | undefined} value */
export function formatValue(value) {
  if (typeof value !== "number") return NO_VALUE;
  const size = Math.abs(value);
  if (size >= 1e12 || (size > 0 && size < 0.001)) return value.toExponential(3);
  return value.toFixed(size < 100 ? 4 : 2);
}

/** @param {number} count */
export function formatCount(count) {
  return count.toLocaleString("en-US");
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function countOf(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {string} words */
export function capitalized(words) {
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** @param {string} time In the form of RFC 3339. */
export function formatTime(time) {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/** @param {string} split As the option has it. */
export function splitName(split) {
  return split === "all" ? "all splits" : split.replaceAll(",", " and ");
}

/** @param {number} share From 0 to 1. */
export function formatShare(share) {
  return share > 0 && share < 0.0001 ? "<0.01%" : `${Number((share * 100).toFixed(2))}%`;
}

/** @param {number} bytes */
export function formatBytes(bytes) {
  const units = ["bytes", "kB", "MB", "GB", "TB"];
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), units.length - 1);
  return `${(bytes / 1000 ** power).toFixed(power === 0 ? 0 : 1)} ${units[power]}`;
}

/** @param {number} seconds */
export function formatSeconds(seconds) {
  if (seconds < 60) return `${seconds.toFixed(1)} s`;
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${minutes} min ${Math.floor(seconds % 60)} s`;
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/**
 * Each by the name that messages give it, with its value.
 * @param {ScanOptions} options
 */
export function formatOptions(options) {
  return Object.entries(options).map(([name, all]) => (all === true ? name : `${name}: ${[all].flat().join(", ")}`));
}
