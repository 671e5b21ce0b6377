// Saving a job's result under a dataset's name.

import { errorNotice } from "./actions.js";
import { sendJson } from "./api.js";
import { el, fill } from "./dom.js";
import { savedId } from "./result-ids.js";
import { ADDRESS } from "./routes.js";
import { hasVersion, listLatest } from "./saved-api.js";
import { recall, remember } from "./session.js";
import { button } from "./widgets.js";

const NAME_PATTERN = "[A-Za-z0-9][A-Za-z0-9._+\\-]{0,99}";
const NAME_RULE = "A name of letters, digits and . _ + -, such as cats. With @, also a version: cats@2024.1";

/** An upload is saved once it is a job. */
let pending = { job: "", target: "" };

/**
 * The names that are in use, or nothing if this server saves no results.
 * @param {AbortSignal} signal
 * @returns {Promise<string[] | undefined>}
 */
export async function savedNames(signal) {
  const latest = await listLatest(signal).catch(() => undefined); // Scans work without the store.
  return latest && latest.can_save ? latest.results.map(({ name }) => name) : undefined;
}

/**
 * @param {string[]} names Are suggested.
 * @param {string} value
 * @param {boolean} isRequired
 */
export function saveField(names, value, isRequired) {
  const input = el("input", {
    name: "save",
    value,
    required: isRequired,
    list: "saved-names",
    pattern: `${NAME_PATTERN}(@(?!latest$)${NAME_PATTERN})?`,
    title: NAME_RULE,
    placeholder: "e.g. cats, or cats@2024.1",
    spellcheck: "false",
    autocomplete: "off",
  });
  const suggestions = el("datalist", { id: "saved-names" }, ...names.map((name) => el("option", { value: name })));
  return { input, element: el("label", {}, isRequired ? "Save as" : "Save as (optional)", input, suggestions) };
}

/**
 * @param {string} job
 * @param {string} target NAME, NAME@VERSION or nothing.
 */
export function saveOnArrival(job, target) {
  pending = { job, target };
}

/**
 * @param {string} job
 * @param {string} target
 * @returns {Promise<SavedAs>}
 */
async function saveJob(job, target) {
  const parts = target.split("@").map(encodeURIComponent);
  const { name, version } = await sendJson(parts.length > 1 ? "PUT" : "POST", `v1/results/${parts.join("/")}`, { job });
  // The job itself tells only of a save that it was started with.
  remember(`name of job ${job}`, JSON.stringify({ name, version }));
  return { name, version };
}

/**
 * Whether NAME@VERSION holds a result already, so that a scan for it would be in vain.
 * @param {string} target
 * @param {AbortSignal} signal
 */
export function isTaken(target, signal) {
  const [name, version] = target.split("@");
  return hasVersion(name, version, signal).catch(() => false); // Saving will report any other fault.
}

/** @param {SavedAs} saved */
function savedLink({ name, version }) {
  const href = ADDRESS.result(savedId(name, version));
  return el("a", { id: "saved", href }, `Saved as ${name}, version ${version}`);
}

/**
 * @param {string[]} names
 * @param {(target: string) => Promise<void>} save
 * @param {AbortSignal} signal
 * @param {{target?: string, error?: unknown}} attempt One that has failed.
 */
function askForName(names, save, signal, { target = "", error } = {}) {
  const { input, element } = saveField(names, target, true);
  const failure = el("div", {}, Boolean(error) && errorNotice(error));
  const cancel = button("Cancel", () => dialog.close());
  const form = el("form", { class: "stack" },
    el("h2", { id: "save-title" }, "Save this result"),
    el("p", { class: "muted" }, "It becomes the next version of the dataset with this name, and never expires."),
    element,
    failure,
    el("div", { class: "actions" }, el("button", { class: "primary" }, "Save"), cancel));
  const dialog = el("dialog", { "aria-labelledby": "save-title" }, form);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    save(input.value).then(() => dialog.close(), (refusal) => fill(failure, errorNotice(refusal)));
  });
  dialog.addEventListener("close", () => dialog.remove());
  signal.addEventListener("abort", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}

/**
 * A link to the job's saved version, or else a button that saves it. Nothing if this server saves no results.
 * @param {Job} job
 * @param {AbortSignal} signal
 */
export async function saveControl({ id, saved }, signal) {
  const known = saved || JSON.parse(recall(`name of job ${id}`) || "null");
  if (known) return savedLink(known);
  const names = await savedNames(signal);
  if (!names) return undefined;
  const control = el("span");
  const save = async (/** @type {string} */ as) => fill(control, savedLink(await saveJob(id, as)));
  fill(control, button("Save as…", () => askForName(names, save, signal)));
  const target = pending.job === id && pending.target;
  saveOnArrival("", "");
  if (target) await save(target).catch((error) => askForName(names, save, signal, { target, error }));
  return control;
}
