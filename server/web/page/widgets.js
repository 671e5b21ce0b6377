// The small parts that every page is built of.

import { el } from "./dom.js";
import { formatOptions } from "./format.js";

/**
 * @param {string} title
 * @param {Child} subtitle
 * @param {Child[]} actions
 */
export function pageHeading(title, subtitle, ...actions) {
  const words = el("div", {}, el("h1", {}, title), subtitle && el("p", { class: "muted" }, subtitle));
  return el("header", { class: "heading" }, words, el("div", { class: "actions" }, ...actions));
}

/**
 * @param {{id: string, title: Child, about?: string, actions?: Child[]}} head
 * @param {Child[]} content
 */
export function card({ id, title, about, actions = [] }, ...content) {
  const words = el("div", {}, el("h2", { id: `${id}-title` }, title), about && el("p", { class: "muted" }, about));
  const header = el("header", { class: "heading" }, words, el("div", { class: "actions" }, ...actions));
  return el("section", { id, class: "card", "aria-labelledby": `${id}-title` }, header, ...content);
}

/**
 * @param {"note" | "warning" | "error"} kind
 * @param {string} label Says in a word what the colour says.
 * @param {string} message
 * @param {Child[]} actions
 */
export function notice(kind, label, message, ...actions) {
  const words = el("p", {}, el("strong", {}, `${label}: `), message);
  return el("div", { class: `notice ${kind}`, role: kind === "error" ? "alert" : "note" }, words, ...actions);
}

/** @param {Child[]} content */
export function emptyState(...content) {
  return el("p", { class: "empty" }, ...content);
}

/**
 * @param {string} label
 * @param {() => unknown} onClick
 */
export function button(label, onClick) {
  const element = el("button", { type: "button" }, label);
  element.addEventListener("click", onClick);
  return element;
}

/**
 * Not a link: the address's fragment is the page's route.
 * @param {string} label
 * @param {HTMLElement} target
 */
export function jumpButton(label, target) {
  return button(label, () => {
    target.tabIndex = -1;
    target.focus({ preventScroll: true });
    target.scrollIntoView();
  });
}

/**
 * Each option is a box of its own, so that no line ends between its name and its value.
 * @param {ScanOptions} options
 */
export function optionList(options) {
  return el("code", { class: "options" }, ...formatOptions(options).flatMap((words) => [el("span", {}, words), " "]));
}
