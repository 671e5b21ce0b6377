// The page's addresses. They are fragments, so the server needs to know only one.

import { queryOf } from "./api.js";

export const ADDRESS = {
  jobs: "#/jobs",
  upload: "#/upload",
  folder: (/** @type {string} */ path) => (path ? `#/?${queryOf({ path })}` : "#/"),
  job: (/** @type {string} */ id) => `#/job?${queryOf({ id })}`,
  comparison: (/** @type {string} */ a, /** @type {string} */ b) => `#/compare?${queryOf({ a, b })}`,
};
