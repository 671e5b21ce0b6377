// The report's entry point. server/web/report.cpp concatenates it with its imports, which share one namespace.

import { fill, required } from "./dom.js";
import { resultView, titleOf } from "./result.js";

/** @type {View} */
const embeddedView = JSON.parse(required("#view").textContent || "");
document.title = `${titleOf(embeddedView.document.dataset.sources)} · pixstat report`;
fill(required("main"), resultView(embeddedView));
