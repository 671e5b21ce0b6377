// The scan that is being set up. It outlasts the form, so that nothing has to be entered twice.

import { ADDRESS, goTo } from "./routes.js";
import { recall, remember } from "./session.js";

export const draft = {
  /** @type {ScanOptions} */
  options: JSON.parse(recall("options") || "null") || { histogram: true, audit: true, group_by: 1 },
  /**
   * It is scanned instead of the folder or archive in the address.
   * @type {File | undefined}
   */
  file: undefined,
  /** The form's, when it was last submitted. */
  address: ADDRESS.folder(""),
  /** The ID of the job that the form started, until its end is shown. */
  submitted: "",
  /**
   * For the form to show when it opens next.
   * @type {Fault | undefined}
   */
  fault: undefined,
};

/** @param {ScanOptions} options */
export function keepOptions(options) {
  draft.options = options;
  remember("options", JSON.stringify(options));
}

/** @param {Fault} fault */
export function returnToForm(fault) {
  draft.fault = fault;
  goTo(draft.address, { replace: true });
}

/**
 * Opens the form with a job's source and options.
 * @param {Job} job
 * @param {Fault} fault
 */
export function editJob({ sources: [source], options }, fault) {
  keepOptions(options);
  Object.assign(draft, { file: undefined, fault });
  goTo(ADDRESS.folder(source.slice(0, Math.max(source.lastIndexOf("/"), 0)), source));
}
