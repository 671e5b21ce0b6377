// Browsing the server's roots. The open folder is what gets scanned, unless an archive or a table in it is picked.

import { errorNotice, loadingState } from "./actions.js";
import { listDatasets } from "./api.js";
import { el, fill } from "./dom.js";
import { countOf, formatCount } from "./format.js";
import { ADDRESS } from "./routes.js";
import { button, emptyState } from "./widgets.js";

/**
 * @param {string} path
 * @param {(path: string) => void} open
 */
function breadcrumbs(path, open) {
  const names = path.split("/").filter(Boolean);
  return ["Roots", ...names].map((name, depth) => (depth === names.length
    ? el("li", { "aria-current": "location" }, name)
    : el("li", {}, button(name, () => open(names.slice(0, depth).join("/"))))));
}

/** @param {Listing} listing */
function contentsOf({ path, files, unlisted }) {
  if (path === "") return "Open a folder to scan it.";
  const cut = unlisted > 0 ? ` Folders and files that are not listed: ${formatCount(unlisted)}.` : "";
  const own = files > 0 ? `the ${countOf(files, "file")} directly in this folder, and ` : "";
  return `A scan includes ${own}all subfolders.${cut}`;
}

/**
 * @param {URLSearchParams} start The address's open folder, and what is picked in it.
 * @param {AbortSignal} signal
 * @param {(path?: string) => void} onChoose Gets "" at the roots, and nothing until a folder has opened.
 */
export function datasetChooser(start, signal, onChoose) {
  const trail = el("ol", { class: "breadcrumbs" });
  const entries = el("div", { class: "entries", tabindex: -1, role: "group", "aria-label": "Folders and archives" });
  const contents = el("p", { class: "muted", role: "status" });
  const element = el("div", { class: "stack" }, el("nav", { "aria-label": "Folder" }, trail), entries, contents);
  let opened = "";
  let picked = "";

  /** @param {Dataset} dataset */
  function entry({ name, path, type }) {
    const pressed = type === "container" && String(path === picked);
    const handle = el("button", { type: "button", class: type, "aria-pressed": pressed },
      el("span", { class: "name" }, name),
      el("small", {}, type === "folder" ? "folder" : "file"));
    handle.addEventListener("click", () => (type === "folder" ? enter(path) : toggle(handle, path)));
    return handle;
  }

  /**
   * @param {HTMLElement} handle
   * @param {string} path
   */
  function toggle(handle, path) {
    const isPicked = handle.getAttribute("aria-pressed") === "false";
    for (const other of entries.querySelectorAll("[aria-pressed]")) {
      other.setAttribute("aria-pressed", String(isPicked && other === handle));
    }
    picked = isPicked ? path : "";
    history.replaceState(null, "", ADDRESS.folder(opened, picked));
    onChoose(picked || opened);
  }

  /** @param {string} path */
  function enter(path) {
    history.pushState(null, "", ADDRESS.folder(path));
    open(path);
  }

  /** @param {string} path */
  async function open(path, pick = "") {
    opened = path;
    picked = pick;
    if (element.isConnected) entries.focus({ preventScroll: true });
    onChoose();
    fill(trail, ...breadcrumbs(path, enter));
    fill(entries, loadingState());
    fill(contents);
    try {
      const listing = await listDatasets(path, signal);
      if (opened !== path || signal.aborted) return;
      if (listing.datasets.some((each) => each.path === pick && each.type === "folder")) {
        history.replaceState(null, "", ADDRESS.folder(pick));
        await open(pick);
        return;
      }
      const nothing = listing.datasets.length === 0 && emptyState(listing.files > 0
        ? "There is nothing more to open. Scan this folder."
        : "This folder is empty.");
      fill(entries, nothing, ...listing.datasets.map(entry));
      fill(contents, contentsOf(listing));
      onChoose(pick || path);
    } catch (error) {
      if (opened === path) fill(entries, errorNotice(error, button("Try again", () => open(path, pick))));
    }
  }

  open(start.get("path") || "", start.get("pick") || "");
  return element;
}
