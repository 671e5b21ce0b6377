// The report's entry point. server/web/report.cpp concatenates it with its imports, which share one namespace.

import { el, fill, required } from "./dom.js";
import { resultView, titleOf } from "./result.js";

/** @type {View} */
const embeddedView = JSON.parse(required("#view").textContent || "");
document.title = `${titleOf(embeddedView.document.dataset.sources)} · pixstat report`;
const embeddedImages = new Map(Object.entries(embeddedView.thumbnails || {}));

/** @param {string} path */
function embeddedThumbnail(path) {
  const src = embeddedImages.get(path);
  const picture = src ? el("img", { src, alt: `Thumbnail of ${path}` }) : el("small", {}, "No preview");
  return el("div", { class: "thumbnail" }, picture);
}

fill(required("main"), resultView(embeddedView, embeddedImages.size > 0 ? { thumbnail: embeddedThumbnail } : {}));
