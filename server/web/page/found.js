// What the chosen dataset holds, from a listing that runs while the form is open.

import { adviceList } from "./advice.js";
import { faultOf, getContents } from "./api.js";
import { el, fill } from "./dom.js";
import { notice } from "./widgets.js";

/** A folder that is only passed through, or a value that is still being typed, is not listed. */
const SETTLING_MS = 300;

/**
 * @param {AbortSignal} signal
 * @param {Live["rescan"]} answer A button that sets these options.
 * @param {() => boolean} isAsked Whether the form already shows why a scan has failed.
 */
export function foundSection(signal, answer, isAsked) {
  const body = el("div", { class: "stack", role: "status" });
  const heading = el("h3", {}, "Found before the scan");
  const element = el("section", { id: "found", class: "stack", hidden: true }, heading, body);
  let listing = new AbortController();
  let listed = { sources: "", options: "" };
  signal.addEventListener("abort", () => listing.abort());

  /** @param {Contents} contents */
  function showContents(contents) {
    const warnings = contents.warnings.map(({ message, advice = [] }) =>
      notice("warning", "Warning", message, adviceList(advice, answer, "Continue")));
    fill(body, el("p", { class: "summary" }, contents.summary), ...warnings);
  }

  /** @param {Fault} fault */
  function showRefusal({ detail, advice = [] }) {
    const isQuestion = advice.some(({ options }) => Object.values(options).some((value) => value !== null));
    element.hidden = isAsked();
    const choices = adviceList(advice, answer, "Continue");
    fill(body, !isAsked() && notice("warning", isQuestion ? "Question" : "Problem", detail, choices));
  }

  /**
   * Ends the listing that is under way, unless it is of the same.
   * @param {string[] | undefined} sources
   * @param {ScanOptions} options
   */
  async function look(sources, options) {
    const wanted = { sources: JSON.stringify(sources), options: JSON.stringify(options) };
    if (wanted.sources === listed.sources && wanted.options === listed.options) return;
    listing.abort();
    const { signal: own } = (listing = new AbortController());
    if (wanted.sources !== listed.sources || element.hidden)
      fill(body, el("p", { class: "muted" }, "Looking at the files… You can start the scan without waiting."));
    listed = wanted;
    element.hidden = !sources;
    element.setAttribute("aria-busy", "true");
    await new Promise((resolve) => setTimeout(resolve, SETTLING_MS));
    if (!sources || own.aborted || signal.aborted) return;
    try {
      showContents(await getContents(sources, options, own));
    } catch (error) {
      if (own.aborted) return;
      showRefusal(faultOf(error));
    }
    element.removeAttribute("aria-busy");
  }

  return { element, look };
}
