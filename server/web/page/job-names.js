// What a job and its downloads are called.

import { titleOf } from "./result.js";

/**
 * A job that only has a list is named after it, as its document is.
 * @param {Job} job
 */
export function subjectsOfJob({ sources, options }) {
  return sources.length > 0 ? sources : [String(options.list)];
}

/** @param {Job} job */
export function titleOfJob(job) {
  return titleOf(subjectsOfJob(job));
}

/**
 * @param {Job} job
 * @param {string} ending
 */
export function downloadName(job, ending) {
  const words = subjectsOfJob(job)[0].match(/[\p{L}\p{N}_]+/gu) || [];
  return [...words.slice(-3), ending].join("-");
}
