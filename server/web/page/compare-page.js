// The comparison of two results.

import { errorNotice } from "./actions.js";
import { compareResults, getView } from "./api.js";
import { channelLabel, hasManyBands } from "./channels.js";
import { choiceMenus, choiceOptions, firstChoice, shownFor } from "./choices.js";
import { exactValue } from "./dashes.js";
import { el, fill } from "./dom.js";
import { histogramsCard } from "./histograms.js";
import { savedAs } from "./result-ids.js";
import { titleOf } from "./result.js";
import { ADDRESS, choiceIn, withChoice } from "./routes.js";
import { bandsPlot, spreadValue, whiskerPlot } from "./spread-plots.js";
import { table } from "./table.js";
import { card, optionList, notice, pageHeading } from "./widgets.js";

/** @typedef {{name: string, id: string, view: View, choice: Choice | undefined, count: HTMLElement}} Side */

/**
 * @param {string} name
 * @param {Stats} stats
 * @param {string[]} channels
 * @returns {NamedSpread} In which a gray dataset's one channel stands for each of three.
 */
function spreadOver(name, { mean, std }, channels) {
  const widen = (/** @type {PerChannel} */ values) => channels.map((_, channel) => values[channel % values.length]);
  return { name, mean: widen(mean), std: widen(std) };
}

/**
 * @param {Side} side
 * @param {() => void} onChoose
 */
function sideCard(side, onChoose) {
  const { name, id, view: { choices = [], document: own } } = side;
  const menus = side.choice && choiceMenus(choices, side.choice, (choice) => {
    side.choice = choice;
    onChoose();
  });
  return el("div", { class: "card", role: "group", "aria-label": name },
    el("h2", {}, `${name}: `, el("a", { href: ADDRESS.result(id) }, savedAs(id) ? id : titleOf(own.dataset.sources))),
    menus,
    side.count,
    el("p", { class: "muted" }, optionList(own.options)));
}

/**
 * @param {Comparison} comparison
 * @param {NamedSpread[]} sides
 */
function differencesCard({ channels, shift, std_ratio: ratio, wasserstein }, sides) {
  const indices = [...channels.keys()];
  const measures = wasserstein ? [shift, ratio, wasserstein] : [shift, ratio];
  const columns = ["Channel", ...["Shift", "Std ratio", "Wasserstein"].slice(0, measures.length), "First", "Second"];
  const about = "Shift: how far the mean moves, in stds of the first dataset. Ratio: second std / first std. " + (
    wasserstein
      ? "Wasserstein: how far values move, on average, to turn one histogram into the other."
      : "With histograms in both results, there is a Wasserstein distance too.");
  const whyMissing = (/** @type {number} */ channel) => (sides.some(({ mean }) => mean[channel] === null)
    ? "a dataset has no values in that channel"
    : "the first dataset's std is 0, so a shift cannot be computed");
  return card({ id: "comparison", title: "Differences", about },
    hasManyBands(channels) ? bandsPlot(channels, sides) : whiskerPlot(channels, indices, sides),
    table({ label: "Differences", columns }, indices, (channel) => [
      channelLabel(channels[channel]),
      ...measures.map((values) => exactValue(values[channel], whyMissing(channel))),
      ...sides.map((side) => spreadValue(side, channel, whyMissing(channel))),
    ]));
}

/**
 * A large view lacks some choices, which the server then works out.
 * @param {Side} side
 * @param {AbortSignal} signal
 */
async function shownOf({ id, view, choice }, signal) {
  const shown = shownFor(view, choice) || shownFor(await getView(id, signal, choice && choiceOptions(choice)));
  return /** @type {Shown} */ (shown);
}

/**
 * @param {Side[]} sides
 * @param {AbortSignal} signal
 */
async function differencesOf(sides, signal) {
  const shown = await Promise.all(sides.map((side) => shownOf(side, signal)));
  sides.forEach(({ count }, index) => fill(count, shown[index].counted));
  const [a, b] = shown.map(({ document: stats }) => stats);
  // The server takes two names as one for each result, and a lone split as of the one that has splits.
  const chosen = sides.some(({ choice }) => choice) ? [a, b] : [];
  const namesOf = (/** @type {"input" | "split"} */ key) => chosen.flatMap((stats) => stats[key] || []);
  const choices = { input: namesOf("input"), split: namesOf("split") };
  const comparison = await compareResults(sides[0].id, sides[1].id, choices, signal);
  const { channels, warnings } = comparison;
  return [
    ...warnings.map((warning) => notice("warning", "Warning", warning)),
    differencesCard(comparison, [spreadOver("First", a, channels), spreadOver("Second", b, channels)]),
    a.histogram && b.histogram && histogramsCard(channels, [
      { name: "First", histogram: a.histogram },
      { name: "Second", histogram: b.histogram },
    ]),
  ];
}

/** @param {Side[]} sides */
function addressOf([first, second]) {
  return withChoice(withChoice(ADDRESS.comparison(first.id, second.id), first.choice, "a_"), second.choice, "b_");
}

/** @param {Visit} visit */
export async function comparePage({ query, signal, show }) {
  const ids = ["a", "b"].map((side) => query.get(side) || "");
  if (ids.includes("")) throw new Error("this address does not name two results; select two jobs or two versions");
  const views = await Promise.all(ids.map((id) => getView(id, signal)));
  const first = firstChoice(views[0], choiceIn(query, "a_"));
  const wanted = choiceIn(query, "b_");
  const second = firstChoice(views[1], { ...wanted, input: wanted.input || (first && first.input) });
  /** @type {Side[]} */
  const sides = [
    { name: "First", id: ids[0], view: views[0], choice: first, count: el("p", { class: "muted" }) },
    { name: "Second", id: ids[1], view: views[1], choice: second, count: el("p", { class: "muted" }) },
  ];
  const swap = el("a", { class: "button" }, "Swap them");
  const differences = el("div", { class: "stack" });

  async function draw() {
    const asked = addressOf(sides);
    swap.href = addressOf([sides[1], sides[0]]);
    const content = await differencesOf(sides, signal).catch((error) => [errorNotice(error)]);
    if (asked === addressOf(sides)) fill(differences, ...content);
  }

  function onChoose() {
    history.replaceState(null, "", addressOf(sides));
    draw();
  }

  await draw();
  show("Comparison",
    pageHeading("Comparison", "How much the second dataset differs from the first.", swap),
    el("div", { class: "beside" }, ...sides.map((side) => sideCard(side, onChoose))),
    differences);
}
