// Choosing an input and a split. server/web/view.cpp has worked out the numbers of each choice.

import { el, fill } from "./dom.js";

/**
 * The choice that was asked for, or else the nearest one.
 * @template {Selected} Offer
 * @param {Offer[]} offers
 * @param {Partial<Selected>} wanted
 */
function nearestChoice(offers, { input, split }) {
  const name = offers.some((offer) => offer.input === input) ? input : offers[0].input;
  const ofInput = offers.filter((offer) => offer.input === name);
  return ofInput.find((offer) => offer.split === split) || ofInput[0];
}

/**
 * The one that is wanted, or else the document's own, or else the first. Nothing if there is nothing to choose.
 * @param {View} view
 * @param {Partial<Selected>} wanted
 */
export function firstChoice({ choices, document: own }, { input, split } = {}) {
  return choices && nearestChoice(choices, { input: input || own.input || "", split: split || own.split });
}

/**
 * @param {Selected} choice
 * @returns {ScanOptions}
 */
export function choiceOptions({ input, split }) {
  return split ? { input, split } : { input };
}

/**
 * @param {View} view
 * @param {Choice} [choice] Without one, the document's own.
 * @returns {Shown | undefined} Nothing if the view has no numbers for it.
 */
export function shownFor(view, choice) {
  const changes = choice ? choice.changes : {};
  if (!changes) return undefined;
  const stats = { ...view.document, ...changes.document };
  return stats.channels ? /** @type {Shown} */ ({ ...view, ...changes, document: stats }) : undefined;
}

/**
 * A menu for the input and one for the split, each only if it has something to choose.
 * @template {Selected} Offer
 * @param {Offer[]} offers
 * @param {Offer} first
 * @param {(offer: Offer) => void} onChoose
 */
export function choiceMenus(offers, first, onChoose) {
  const inputs = [...new Set(offers.map(({ input }) => input))];
  const inputMenu = el("select", { name: "input" }, ...inputs.map((value) => el("option", { value }, value)));
  const splitMenu = el("select", { name: "split" });
  const splitField = el("label", { class: "inline" }, "Split", splitMenu);
  /** @param {Offer} offer */
  function select({ input, split }) {
    const splits = offers.flatMap((offer) => (offer.input === input && offer.split ? [offer.split] : []));
    fill(splitMenu, ...splits.map((value) => el("option", { value }, value)));
    splitField.hidden = splits.length === 0;
    inputMenu.value = input;
    splitMenu.value = split || "";
  }
  for (const menu of [inputMenu, splitMenu]) {
    menu.addEventListener("change", () => {
      const offer = nearestChoice(offers, { input: inputMenu.value, split: splitMenu.value });
      if (menu === inputMenu) select(offer);
      onChoose(offer);
    });
  }
  select(first);
  return el("div", { class: "menus" },
    inputs.length > 1 && el("label", { class: "inline" }, "Input", inputMenu),
    splitField);
}
