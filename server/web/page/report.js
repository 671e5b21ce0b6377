// The report's entry. server/web/report.cpp joins it with the modules that it reaches, which share one space of names.

import { fill, required } from "./dom.js";
import { resultView, titleOf } from "./result.js";

/** @type {View} */
const embeddedView = JSON.parse(required("#view").textContent || "");
document.title = `${titleOf(embeddedView.document.dataset.sources)} · pixstat report`;
fill(required("main"), resultView(embeddedView));
