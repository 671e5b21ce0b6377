// The page's entry point: shows the view that the address names.

import { errorNotice, loadingState } from "./actions.js";
import { comparePage } from "./compare-page.js";
import { datasetPage } from "./dataset-page.js";
import { datasetsPage } from "./datasets-page.js";
import { el, fill, required } from "./dom.js";
import { draft, optionsInForce } from "./draft.js";
import { catchDrops } from "./drop-zone.js";
import { jobPage } from "./job-page.js";
import { jobsPage } from "./jobs-page.js";
import { onlyReads, readerPage } from "./reader-page.js";
import { ADDRESS, currentAddress, goTo } from "./routes.js";
import { chooseFile, scanPage } from "./scan-page.js";
import { startUpload, stoppedUploadNotice, uploadPage } from "./upload-page.js";
import { button, emptyState, pageHeading } from "./widgets.js";

/** @type {Map<string, (visit: Visit) => Promise<void>>} */
const PAGES = new Map([
  ["#/", scanPage],
  ["#/jobs", jobsPage],
  ["#/job", jobPage],
  ["#/datasets", datasetsPage],
  ["#/dataset", datasetPage],
  ["#/compare", comparePage],
  ["#/upload", uploadPage],
]);

const main = required("main");
let leaving = new AbortController();

/** @param {Visit} visit */
async function unknownPage({ show }) {
  show("Not found", pageHeading("Not found", null), emptyState(el("a", { href: "#/" }, "Start a scan")));
}

function currentRoute() {
  return currentAddress().split("?")[0];
}

/** @param {Event} [cause] There is none when the page opens. */
async function navigate(cause) {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  const route = currentRoute();
  for (const link of document.querySelectorAll(".masthead nav a")) {
    link.setAttribute("aria-current", link.getAttribute("href") === route ? "page" : "false");
  }

  const stoppedUpload = route !== "#/upload" && stoppedUploadNotice();
  /** @type {Visit["show"]} */
  function show(title, ...content) {
    if (signal.aborted) return;
    document.title = `${title} · pixstat`;
    fill(main, stoppedUpload, ...content);
    // The focused element was removed, so move the keyboard focus to the top of the new view.
    if (document.activeElement === document.body) main.focus({ preventScroll: true });
  }

  show("Loading", loadingState());
  const visit = { query: new URLSearchParams(location.hash.slice(route.length)), signal, show };
  try {
    await (PAGES.get(route) || unknownPage)(visit);
  } catch (error) {
    if (await onlyReads(error)) readerPage(visit, !cause && route === "#/");
    else show("Error", pageHeading("This cannot be shown", null), errorNotice(error, button("Try again", navigate)));
  }
}

/**
 * It is scanned at once, unless the form is open or holds options that were meant for another dataset.
 * @param {File | undefined} file
 */
function takeDropped(file) {
  const isOnForm = currentRoute() === "#/";
  if (!file) {
    draft.fault = { detail: "drop one file only; pack a folder or several files as a zip or a tar." };
    goTo(isOnForm ? currentAddress() : ADDRESS.folder(""), { replace: isOnForm });
  } else if (isOnForm) {
    chooseFile(file);
  } else if (Object.keys(optionsInForce()).length > 0 || draft.save) {
    draft.file = file;
    goTo(ADDRESS.folder(""));
  } else {
    draft.address = ADDRESS.folder("");
    startUpload(file);
  }
}

/**
 * The first click of two has often put another button under the pointer.
 * @param {MouseEvent} event
 */
function ignoreRepeatedClick(event) {
  if (event.detail < 2 || !(event.target instanceof Element) || !event.target.closest("a, button")) return;
  event.preventDefault();
  event.stopPropagation();
}

catchDrops(takeDropped);
addEventListener("click", ignoreRepeatedClick, { capture: true });
addEventListener("hashchange", navigate);
navigate();
