// The page's addresses. They are fragments, so the server needs to know only one.

import { queryOf } from "./api.js";

export const ADDRESS = {
  jobs: "#/jobs",
  upload: "#/upload",
  /** `pick` is the path of something in the folder. */
  folder: (/** @type {string} */ path, pick = "") =>
    (path || pick ? `#/?${queryOf(pick ? { path, pick } : { path })}` : "#/"),
  job: (/** @type {string} */ id) => `#/job?${queryOf({ id })}`,
  comparison: (/** @type {string} */ a, /** @type {string} */ b) => `#/compare?${queryOf({ a, b })}`,
};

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
