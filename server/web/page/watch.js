// A dataset's watch: its state, and its verdicts on the whole and on the new files.

import { actionButton } from "./actions.js";
import { channelLabel } from "./channels.js";
import { exactValue } from "./dashes.js";
import { el, fill } from "./dom.js";
import { countOf, formatCount, formatOptions, formatTime } from "./format.js";
import { tellWatch } from "./saved-api.js";
import { table } from "./table.js";
import { card, notice } from "./widgets.js";

const WATCH_BADGES = {
  waiting: ["queued", "○ Not checked yet"],
  ok: ["done", "✓ Passed"],
  undecided: ["queued", "○ Undecided"],
  failed: ["failed", "✕ Failed"],
  error: ["failed", "! Could not check"],
};
/** @type {[string, number][]} */
const TIME_UNITS = [["day", 86400], ["hour", 3600], ["minute", 60]];

/** @param {keyof WATCH_BADGES} status */
export function watchBadge(status) {
  const [style, label] = WATCH_BADGES[status];
  return el("span", { class: `badge ${style}` }, label);
}

/** @param {number} seconds */
function formatInterval(seconds) {
  const [unit, length] = TIME_UNITS.find(([, each]) => seconds % each === 0) || ["second", 1];
  return seconds === length ? unit : `${formatCount(seconds / length)} ${unit}s`;
}

/** @param {Watch} watch */
function watchWords({ sources, options, interval, baseline, gates, checked }) {
  const limits = Object.entries(gates).map(([gate, limit]) =>
    gate.replaceAll("_", " ") + (limit === true ? "" : ` ${limit}`));
  return [
    `It scans ${sources.join(", ")} every ${formatInterval(interval)}.`,
    Object.keys(options).length > 0 && `Options: ${formatOptions(options).join("; ")}.`,
    baseline && `The baseline is ${baseline}.`,
    limits.length > 0 && `Limits: ${limits.join(", ")}.`,
    checked && `Last checked ${formatTime(checked)}.`,
  ].filter(Boolean).join(" ");
}

/**
 * @param {string[]} files
 * @param {number} count Of all, which may be more.
 */
function fileList(files, count) {
  return el("details", {},
    el("summary", {}, count > files.length ? `The first ${files.length} files` : "Which files"),
    el("ul", {}, ...files.map((path) => el("li", { class: "path" }, path))));
}

/**
 * @param {string} title
 * @param {Verdict | null} verdict
 * @param {string} absence Why there may be none.
 */
function verdictPanel(title, verdict, absence) {
  const head = (/** @type {Child} */ badge) => el("h3", {}, `${title} `, badge);
  const group = { class: "stack", role: "group", "aria-label": title };
  if (!verdict) return el("div", group, head(null), el("p", { class: "muted" }, absence));
  const { channels, inputs, shift, std_ratio: ratio, images: [before, now], ok, failed, undecided, files } = verdict;
  const status = ok ? "ok" : "failed";
  // A release need not say how many it was measured on.
  const against = before > 0 ? `, against the baseline's ${formatCount(before)}` : "";
  const reason = "one side has no values in that channel, or that the baseline's std is 0";
  const shape = { label: title, columns: ["Channel", "Shift", "Std ratio"], first: 6 };
  return el("div", group,
    head(watchBadge(undecided ? "undecided" : status)),
    el("p", { class: "muted" }, `${formatCount(now)} counted${against}.`),
    ...failed.map(({ message }) => notice("warning", "Limit exceeded", message)),
    ...(files ? [] : verdict.warnings).map((warning) => notice("warning", "Warning", warning)),
    undecided && notice("note", "Too few to tell", "they exceed a limit, but the difference may be random."),
    table(shape, [...channels.keys()], (channel) => [
      el("span", {}, inputs && `${inputs[channel]}: `, channelLabel(channels[channel])),
      exactValue(shift[channel], reason),
      exactValue(ratio[channel], reason),
    ]),
    files && fileList(files, now),
    (verdict.failed_batches ?? 0) > 1 && el("p", { class: "muted" }, "Earlier files fail too, and are shown next."));
}

/**
 * It is updated in place, so that its buttons keep the focus.
 * @param {string} name
 * @param {() => Promise<void>} refresh Asks for all that a check may have changed.
 */
export function watchCard(name, refresh) {
  const [badge, content] = [el("span"), el("div", { class: "stack" })];
  const busy = el("p", { class: "muted", role: "status" });
  const check = actionButton("Check now", async () => {
    fill(busy, "Scanning…");
    await tellWatch(name, "check").then(refresh).finally(() => fill(busy));
  });
  const accept = actionButton("Accept the new files", async () => {
    await tellWatch(name, "accept").then(refresh);
    check.focus();
  });
  const head = { id: "watch", title: el("span", {}, "Watch ", badge), actions: [busy, accept, check] };
  const element = card(head, content);

  /** @param {Watch | undefined} watch */
  function update(watch) {
    element.hidden = !watch;
    if (!watch) return;
    accept.hidden = !watch.new || watch.new.ok;
    fill(badge, watchBadge(watch.status));
    fill(content,
      el("p", { class: "muted" }, watchWords(watch)),
      watch.error && notice("error", "The last check failed", watch.error.detail),
      watch.damaged > 0 && notice("warning", "Failed", `the scan could not use ${countOf(watch.damaged, "file")}.`),
      (watch.whole || watch.new) && el("div", { class: "beside" },
        verdictPanel("The whole dataset", watch.whole, "It has not been compared with a baseline."),
        verdictPanel("The new files", watch.new, "There are none.")));
  }
  return { element, update };
}
