// A result's files. They are fetched, since a plain link could not send the token.

import { actionButton } from "./actions.js";
import { request } from "./api.js";
import { el } from "./dom.js";
import { routesOf } from "./result-ids.js";

const DOWNLOAD_KEPT_MS = 60000;

/**
 * @param {string} label
 * @param {string} url
 * @param {string} name
 */
export function downloadButton(label, url, name) {
  return actionButton(label, async () => {
    const href = URL.createObjectURL(await (await request(url)).blob());
    el("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_KEPT_MS);
  });
}

/**
 * @param {string} id The result's.
 * @param {(ending: string) => string} nameOf
 */
export function resultDownloads(id, nameOf) {
  const url = routesOf(id).document;
  return [
    downloadButton("Download JSON", url, nameOf("stats.json")),
    downloadButton("Download report", `${url}?format=report`, nameOf("report.html")),
  ];
}
