// A document as the page and the report both show it.

import { adviceList } from "./advice.js";
import { auditCard, auditNotices } from "./audit.js";
import { hasManyBands } from "./channels.js";
import { choiceMenus, choiceOptions, firstChoice, shownFor } from "./choices.js";
import { classesCard } from "./classes.js";
import { covarianceCard, detailsCard, missingCard, originCard, shapingOptions } from "./details.js";
import { el, fill } from "./dom.js";
import { countOf, formatCount, splitName } from "./format.js";
import { groupsCard } from "./groups.js";
import { histogramsCard } from "./histograms.js";
import { inputsCard } from "./inputs.js";
import { numbersCard } from "./numbers.js";
import { problemsCard, skippedCard } from "./problems.js";
import { seriesCard } from "./series.js";
import { sizesCard } from "./sizes.js";
import { snippetsCard } from "./snippets.js";
import { optionList, jumpButton, notice, pageHeading } from "./widgets.js";

const MAX_SOURCES_IN_TITLE = 3;

/** @param {string[]} sources */
export function titleOf(sources) {
  const more = sources.length - MAX_SOURCES_IN_TITLE;
  return sources.slice(0, MAX_SOURCES_IN_TITLE).join(", ") + (more > 0 ? ` and ${formatCount(more)} more` : "");
}

/**
 * What was understood of the dataset, and the options that change its numbers.
 * @param {Overview} stats
 * @param {Live} live
 */
function summaryOf({ summary, options, dataset, redacted }, { title }) {
  return el("span", {},
    title && !redacted && el("span", { id: "sources" }, `A scan of ${titleOf(dataset.sources)}`),
    el("span", { id: "summary" }, summary),
    optionList(shapingOptions(options)));
}

/**
 * @param {Warning[]} warnings
 * @param {Live} live
 */
function warningsOf(warnings, { rescan }) {
  // The inputs have a card and a chooser, which need no new scan.
  return warnings.filter(({ kind }) => kind !== "inputs").map(({ kind, message, advice = [] }) => {
    if (kind === "labels") {
      // The option foreground needs the labels as labels, and an input is one of the layout's.
      const countAll = rescan && rescan("Count every file", { layout: "files", foreground: false, input: null });
      return notice("note", "Layout", message, countAll);
    }
    return notice("warning", "Warning", message, adviceList(advice, rescan));
  });
}

/**
 * @param {View} view
 * @param {HTMLElement | false} list
 */
function failedNotice({ document: { images }, noun }, list) {
  const jump = list && jumpButton("See which", list);
  const all = countOf(images.used + images.failed, noun);
  return notice("warning", "Failed", `${formatCount(images.failed)} of ${all} could not be used.`, jump);
}

/**
 * "radar in train", "radar" or "train": as much as sets a choice apart from the others.
 * @param {Selected} choice
 * @param {Selected[]} choices
 */
function subjectOf({ input, split }, choices) {
  const hasOthers = choices.some((other) => other.input !== input);
  return [hasOthers && input, split && splitName(split)].filter(Boolean).join(" in ");
}

/**
 * The cards that depend on the input and the split: those above the audit, and those below it.
 * @param {Shown} shown
 * @param {Live} live
 * @param {string} subject
 * @param {string | null} framework
 */
function chosenCards(shown, live, subject, framework) {
  const { channels, histogram, groups, covariance, sampling, series } = shown.document;
  const upper = [
    sampling && notice("note", "Sample", sampling.note),
    el("div", { class: hasManyBands(channels) ? "stack" : "beside" },
      numbersCard(shown, subject),
      snippetsCard(shown.snippets, subject, framework)),
    series && seriesCard(series),
    series && classesCard(series),
    histogram && histogramsCard(channels, [{ name: "Values", histogram }]),
    groups && Object.keys(groups).length > 1 && groupsCard(channels, groups, shown.noun),
  ];
  const lower = [
    detailsCard(shown),
    covariance && covarianceCard(channels, covariance),
    el("div", { class: "beside" }, originCard(shown), missingCard(shown.document, live)),
  ];
  return { upper, lower };
}

/**
 * @param {Choice} choice
 * @param {Live} live
 */
function absentNotice(choice, { rescan }) {
  if (choice.error) return notice("error", "No numbers", choice.error);
  const note = rescan ? "" : "(pixstat report shows it with these options)";
  const advice = [{ options: choiceOptions(choice), note }];
  return notice("note", "Not included", "this result is too large to hold every choice.", adviceList(advice, rescan));
}

/**
 * The warnings and the damaged files that a choice has, and the document does not.
 * @param {Overview} chosen
 * @param {Overview} own
 * @param {Live} live
 * @param {string} subject
 */
function furtherRemarks(chosen, own, live, subject) {
  const said = new Set(own.warnings.map(({ message }) => message));
  const warnings = chosen.warnings.filter(({ kind, message }) => kind !== "labels" && !said.has(message));
  const listed = new Set(own.problems.map(({ path }) => path));
  const hasOthers = chosen.problems.some(({ path }) => !listed.has(path));
  const head = { id: "chosen-problems", title: `Failed in ${subject}` };
  return [...warningsOf(warnings, live), hasOthers && problemsCard(chosen, head)];
}

/**
 * The chooser, and the two parts of the result that follow it.
 * @param {View} view
 * @param {Live} live
 */
function choosable(view, live) {
  const { choices = [], document: own } = view;
  const [upper, lower] = [el("div", { class: "stack" }), el("div", { class: "stack" })];
  const drift = el("p", { class: "muted" });

  /** @param {Choice} [choice] */
  function draw(choice) {
    const shown = shownFor(view, choice);
    const open = upper.querySelector("#snippets [aria-selected=true]");
    const subject = choice ? subjectOf(choice, choices) : "";
    const cards = shown && chosenCards(shown, live, subject, open && open.textContent);
    fill(drift, shown && shown.drift);
    if (cards) fill(upper, ...furtherRemarks(shown.document, own, live, subject), ...cards.upper);
    else fill(upper, choice && absentNotice(choice, live));
    fill(lower, ...(cards ? cards.lower : []));
  }

  const first = firstChoice(view, live.choice);
  draw(first);
  const menus = first && choiceMenus(choices, first, (choice) => {
    draw(choice);
    if (live.onChoose) live.onChoose(choice);
  });
  const bar = { id: "choice", class: "card", role: "group", "aria-label": "Numbers to show" };
  return { chooser: menus && el("div", bar, menus, drift), upper, lower };
}

/**
 * What the audit covers, which the chooser does not change.
 * @param {Overview} stats
 */
function auditedOf({ input, split, inputs = [] }) {
  return [inputs.length > 1 && (input || "every input"), split && "every split"].filter(Boolean).join(" in ");
}

/**
 * @param {View} view
 * @param {Live} live
 */
export function resultView(view, live = {}) {
  const stats = view.document;
  const { audit, inputs = [] } = stats;
  const { shard } = stats.options;
  const problems = stats.images.failed > 0 && !stats.redacted && problemsCard(stats);
  const audited = audit && auditCard(audit, view.noun, live, view.choices ? auditedOf(stats) : "");
  const { chooser, upper, lower } = choosable(view, live);
  return el("article", { id: "result", class: "stack" },
    pageHeading(live.title || titleOf(stats.dataset.sources), summaryOf(stats, live), ...(live.actions || [])),
    typeof shard === "string" && notice("note", "Shard", `These numbers cover only shard ${shard}.`),
    stats.redacted && notice("note", "Numbers only", "everything that could name a file was removed from this result."),
    ...warningsOf(stats.warnings, live),
    ...(audit && audited ? auditNotices(audit, view.noun, audited) : []),
    stats.images.failed > 0 && failedNotice(view, problems),
    inputs.length > 1 && inputsCard(view),
    chooser,
    upper,
    audit && sizesCard(audit.sizes, view.noun),
    audited,
    problems,
    stats.skipped_files && skippedCard(stats.skipped_files, stats.images.skipped),
    lower);
}
