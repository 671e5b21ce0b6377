// What the holder of the read token sees in place of the form and the jobs.

import { ApiError, request } from "./api.js";
import { el } from "./dom.js";
import { ADDRESS, currentAddress, goTo } from "./routes.js";
import { authorization, changeToken } from "./token.js";
import { button, notice, pageHeading } from "./widgets.js";

/** @param {unknown} error */
function isForbidden(error) {
  return error instanceof ApiError && error.status === 403;
}

/**
 * Whether a request has failed because the token only reads. A path may be forbidden too, but the roots never are.
 * @param {unknown} error
 */
export async function onlyReads(error) {
  if (!isForbidden(error) || !authorization().Authorization) return false;
  return request("v1/datasets").then(() => false, isForbidden);
}

/**
 * @param {Visit} visit
 * @param {boolean} isArrival The user has only opened the server's address, and has not asked for the form.
 */
export function readerPage({ signal, show }, isArrival) {
  if (isArrival && !signal.aborted) {
    goTo(ADDRESS.datasets, { replace: true });
    return;
  }
  const change = button("Enter another token", () => changeToken().then(() => goTo(currentAddress())));
  const datasets = el("a", { href: ADDRESS.datasets }, "See the datasets");
  show("Read only", pageHeading("Read only", null),
    notice("note", "Token", "this one reads saved results, and cannot start or see scans.", datasets, change));
}
