// The page's entry point: shows the view that the address names.

import { errorNotice, loadingState } from "./actions.js";
import { comparePage } from "./compare-page.js";
import { el, fill, required } from "./dom.js";
import { draft } from "./draft.js";
import { catchDrops } from "./drop-zone.js";
import { jobPage } from "./job-page.js";
import { jobsPage } from "./jobs-page.js";
import { ADDRESS, currentAddress, goTo } from "./routes.js";
import { chooseFile, scanPage } from "./scan-page.js";
import { startUpload, uploadPage } from "./upload-page.js";
import { button, emptyState, pageHeading } from "./widgets.js";

/** @type {Map<string, (visit: Visit) => Promise<void>>} */
const PAGES = new Map([
  ["#/", scanPage],
  ["#/jobs", jobsPage],
  ["#/job", jobPage],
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

async function navigate() {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  const route = currentRoute();
  for (const link of document.querySelectorAll(".masthead nav a")) {
    link.setAttribute("aria-current", link.getAttribute("href") === route ? "page" : "false");
  }

  /** @type {Visit["show"]} */
  function show(title, ...content) {
    if (signal.aborted) return;
    document.title = `${title} · pixstat`;
    fill(main, ...content);
    // The focused element was removed, so move the keyboard focus to the top of the new view.
    if (document.activeElement === document.body) main.focus({ preventScroll: true });
  }

  show("Loading", loadingState());
  try {
    const page = PAGES.get(route) || unknownPage;
    await page({ query: new URLSearchParams(location.hash.slice(route.length)), signal, show });
  } catch (error) {
    show("Error", pageHeading("This cannot be shown", null), errorNotice(error, button("Try again", navigate)));
  }
}

/**
 * On the form, options may still be set. Anywhere else, the file is scanned at once.
 * @param {File | undefined} file
 */
function takeDropped(file) {
  const isOnForm = currentRoute() === "#/";
  if (!file) {
    draft.fault = { detail: "drop one file only; pack a folder or several files as a zip or a tar." };
    goTo(isOnForm ? currentAddress() : ADDRESS.folder(""), { replace: isOnForm });
  } else if (isOnForm) {
    chooseFile(file);
  } else {
    draft.file = file;
    startUpload();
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
