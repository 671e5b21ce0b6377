// The scan that is being set up. It outlasts the form, so that nothing has to be entered twice.

import { ADDRESS, goTo } from "./routes.js";
import { recall, remember } from "./session.js";

/**
 * They add to a result, and change none of its numbers.
 * @type {ScanOptions}
 */
const DEFAULTS = { histogram: true, audit: true, manifest: true, group_by: 1 };

export const draft = {
  /** @type {ScanOptions} */
  options: JSON.parse(recall("options") || "null") || DEFAULTS,
  /** What the result is to be saved as: NAME, NAME@VERSION or nothing. */
  save: "",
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

export function resetOptions() {
  keepOptions(DEFAULTS);
}

/** Those that the user has set. */
export function optionsInForce() {
  const own = Object.entries(draft.options).filter(([name, value]) => String(value) !== String(DEFAULTS[name]));
  return Object.fromEntries(own);
}

/** The defaults that the user has switched off. */
export function droppedDefaults() {
  return Object.keys(DEFAULTS).filter((name) => !(name in draft.options));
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
export function editJob({ sources: [source = ""], options, save = "" }, fault) {
  keepOptions(options);
  Object.assign(draft, { file: undefined, fault, save });
  goTo(ADDRESS.folder(source.slice(0, Math.max(source.lastIndexOf("/"), 0)), source));
}
