// What the lists of datasets and of versions show of a saved version.

import { copyButton } from "./copy.js";
import { el } from "./dom.js";
import { countOf, formatTime, splitName } from "./format.js";
import { spreadList } from "./inputs.js";
import { routesOf, savedId } from "./result-ids.js";
import { ADDRESS } from "./routes.js";

const MOST_INPUTS = 3;
const MOST_CHANNELS = 4;

/**
 * The numbers of each input. Those of a lone one are the version's own.
 * @param {SavedVersion} saved
 * @returns {SavedInput[]}
 */
export function inputsIn({ inputs, channels, mean, std }) {
  if (inputs.length > 1 || !channels || !mean || !std) return inputs;
  return [{ name: inputs.length > 0 ? inputs[0].name : "images", channels, mean, std }];
}

/** @param {SavedVersion} saved */
export function versionLink({ name, version }) {
  return el("a", { href: ADDRESS.result(savedId(name, version)) }, version);
}

/** @param {string} time */
export function timeElement(time) {
  return el("time", { datetime: time }, formatTime(time));
}

/** @param {SavedVersion} saved */
export function countedIn({ counted, split }) {
  return split ? `${counted} in ${splitName(split)}` : counted;
}

/** @param {SavedVersion} saved */
export function versionNumbers(saved) {
  const inputs = inputsIn(saved);
  const shown = inputs.slice(0, MOST_INPUTS);
  return el("div", {},
    ...shown.flatMap((input) => [inputs.length > 1 && el("small", {}, input.name), spreadList(input, MOST_CHANNELS)]),
    inputs.length > shown.length && el("small", {}, `and ${countOf(inputs.length - shown.length, "more input")}`));
}

/**
 * Commands and Python take this URL in place of a document.
 * @param {string} id
 */
export function copyUrlButton(id) {
  return copyButton("Copy URL", new URL(routesOf(id).document, location.href).href);
}
