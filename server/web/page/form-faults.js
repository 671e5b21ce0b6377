// Showing why a scan was refused at the field that is to blame. The fault's advice tells which that is.

import { adviceList } from "./advice.js";
import { draft } from "./draft.js";
import { notice } from "./widgets.js";

/**
 * The options that the likeliest advice sets, and those that any advice takes away.
 * @param {Fault} fault
 * @param {string} suspect
 */
function blamedFields({ advice = [] }, suspect) {
  if (suspect && advice.length === 0) return [{ name: suspect, isWrong: true }];
  return advice.flatMap(({ options }, rank) => Object.entries(options)
    .filter(([, value]) => rank === 0 || value === null)
    .map(([name, value]) => ({ name, isWrong: name in draft.options && !Array.isArray(value) })));
}

/**
 * @param {HTMLElement} form
 * @param {HTMLElement} home Holds a fault that no entered value has caused, such as a question about the data.
 * @param {Live["rescan"]} rescan
 */
export function faultDisplay(form, home, rescan) {
  /** @type {HTMLElement | undefined} */
  let shown;

  function clear() {
    if (shown) shown.remove();
    shown = undefined;
    for (const field of form.querySelectorAll("[aria-invalid]")) field.removeAttribute("aria-invalid");
  }

  /**
   * @param {Fault} fault
   * @param {string} suspect The field that is to blame if there is no advice.
   */
  function show(fault, suspect = "") {
    clear();
    shown = notice("error", "Error", fault.detail, adviceList(fault.advice || [], rescan));
    home.append(shown);
    const wrong = blamedFields(fault, suspect).flatMap(({ name, isWrong }) => {
      const field = form.querySelector(`[name="${CSS.escape(name)}"]`);
      if (field) field.setAttribute("aria-invalid", "true");
      return isWrong && field instanceof HTMLElement ? [field] : [];
    });
    for (const fold of wrong.map((field) => field.closest("details"))) if (fold) fold.open = true;
    const label = wrong.length > 0 && wrong[0].closest("label");
    if (label) label.after(shown);
    (label || shown).scrollIntoView({ block: label ? "center" : "nearest" });
    if (label) wrong[0].focus({ preventScroll: true });
  }

  return { show, clear, isShown: () => Boolean(shown) };
}
