// The routes of saved results and of watches.

import { ApiError, queryOf, requestJson } from "./api.js";

/**
 * @template Answer
 * @param {Promise<Answer>} asked
 * @param {number[]} statuses Those that mean there is none to see.
 */
function orNone(asked, ...statuses) {
  return asked.catch((error) => {
    if (error instanceof ApiError && statuses.includes(error.status)) return undefined;
    throw error;
  });
}

/** @param {string} name */
function watchUrl(name) {
  return `v1/watches/${encodeURIComponent(name)}`;
}

/** @type {(signal: AbortSignal) => Promise<{can_save: boolean, results: (SavedVersion & {versions: number})[]}>} */
export const listLatest = (signal) => requestJson("v1/results?latest=true", { signal });

/**
 * Newest first.
 * @param {string} name
 * @param {{limit: number} | {limit: number, before: string}} range
 * @param {AbortSignal} signal
 * @returns {Promise<SavedVersion[]>}
 */
export async function listVersions(name, range, signal) {
  const found = await orNone(requestJson(`v1/results/${encodeURIComponent(name)}?${queryOf(range)}`, { signal }), 404);
  return found ? found.versions : [];
}

/**
 * It asks for the version before, since the result itself may be large.
 * @param {string} name
 * @param {string} version
 * @param {AbortSignal} signal
 */
export async function hasVersion(name, version, signal) {
  const url = `v1/results/${encodeURIComponent(name)}?${queryOf({ limit: 1, before: version })}`;
  return Boolean(await orNone(requestJson(url, { signal }), 404));
}

/**
 * Nothing for the read token, which may see no watch.
 * @param {AbortSignal} signal
 * @returns {Promise<Watch[] | undefined>}
 */
export async function listWatches(signal) {
  const found = await orNone(requestJson("v1/watches", { signal }), 403);
  return found && found.watches;
}

/** @type {(name: string, signal: AbortSignal) => Promise<Watch | undefined>} */
export const getWatch = (name, signal) => orNone(requestJson(watchUrl(name), { signal }), 403, 404);

/** @type {(name: string, action: "check" | "accept") => Promise<unknown>} */
export const tellWatch = (name, action) => requestJson(`${watchUrl(name)}/${action}`, { method: "POST" });
