// The page's addresses. They are fragments, so the server needs to know only one.

import { queryOf } from "./api.js";
import { choiceOptions } from "./choices.js";
import { savedAs } from "./result-ids.js";

export const ADDRESS = {
  jobs: "#/jobs",
  upload: (/** @type {string} */ name) => `#/upload?${queryOf({ name })}`,
  /** `pick` is the path of something in the folder. */
  folder: (/** @type {string} */ path, pick = "") =>
    (path || pick ? `#/?${queryOf(pick ? { path, pick } : { path })}` : "#/"),
  job: (/** @type {string} */ id) => `#/job?${queryOf({ id })}`,
  datasets: "#/datasets",
  dataset: (/** @type {string} */ name) => `#/dataset?${queryOf({ name })}`,
  /** @type {(id: string) => string} */
  result: (id) => {
    const saved = savedAs(id);
    return saved ? `#/dataset?${queryOf(saved)}` : ADDRESS.job(id);
  },
  comparison: (/** @type {string} */ a, /** @type {string} */ b) => `#/compare?${queryOf({ a, b })}`,
};

/**
 * The input and the split that an address names.
 * @param {URLSearchParams} query
 * @param {string} prefix Tells the two sides of a comparison apart.
 * @returns {Partial<Selected>}
 */
export function choiceIn(query, prefix = "") {
  return { input: query.get(`${prefix}input`) || undefined, split: query.get(`${prefix}split`) };
}

/**
 * The address with a choice added.
 * @param {string} address
 * @param {Selected | undefined} choice
 */
export function withChoice(address, choice, prefix = "") {
  const pairs = Object.entries(choice ? choiceOptions(choice) : {});
  return [address, ...pairs.map(([name, value]) => queryOf({ [prefix + name]: value }))].join("&");
}

export function currentAddress() {
  return location.hash || ADDRESS.folder("");
}

/**
 * Shows an address afresh, even if it is the current one.
 * @param {string} address
 */
export function goTo(address, { replace = false } = {}) {
  history[replace || address === location.hash ? "replaceState" : "pushState"](null, "", address);
  dispatchEvent(new HashChangeEvent("hashchange"));
}
