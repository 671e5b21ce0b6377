// Buttons that wait for the server, and their loading and error states.

import { el } from "./dom.js";
import { button, notice } from "./widgets.js";

export function loadingState() {
  return el("p", { class: "empty loading", role: "status" }, "Loading…");
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * @param {unknown} error
 * @param {Child[]} actions
 */
export function errorNotice(error, ...actions) {
  return notice("error", "Error", messageOf(error), ...actions);
}

/**
 * Ignores clicks while it works, and shows a failure below the heading or notice that it is in.
 * @param {string} label
 * @param {() => Promise<unknown>} work
 */
export function actionButton(label, work) {
  /** @type {HTMLElement | undefined} */
  let failure;
  // A disabled button would lose the keyboard's focus.
  const element = button(label, async () => {
    if (element.hasAttribute("aria-disabled")) return;
    element.setAttribute("aria-disabled", "true");
    if (failure) failure.remove();
    try {
      await work();
    } catch (error) {
      failure = errorNotice(error);
      (element.closest(".heading, .notice") || element).after(failure);
    }
    element.removeAttribute("aria-disabled");
  });
  return element;
}
