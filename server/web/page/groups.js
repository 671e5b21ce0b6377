import { channelChooser, channelLabel } from "./channels.js";
import { el } from "./dom.js";
import { capitalized, countOf, formatCount } from "./format.js";
import { spreadValue, whiskerPlot } from "./spread-plots.js";
import { table } from "./table.js";
import { card } from "./widgets.js";

const MAX_PLOTTED_GROUPS = 12;

/**
 * @param {string[]} channels
 * @param {NonNullable<Stats["groups"]>} byName
 * @param {string} noun What is counted.
 */
export function groupsCard(channels, byName, noun) {
  const groups = Object.entries(byName).map(([name, group]) => ({
    ...group,
    name: name === "." ? "(top level)" : name,
  }));
  const isCut = groups.length > MAX_PLOTTED_GROUPS;
  if (isCut) groups.sort((a, b) => b.images.used - a.images.used);
  const plotted = groups.slice(0, MAX_PLOTTED_GROUPS);
  const { picker, content } = channelChooser(channels, (shown) => {
    const columns = ["Group", capitalized(`${noun}s`), ...shown.map((channel) => channelLabel(channels[channel]))];
    const numbers = table({ label: "Groups", columns, first: MAX_PLOTTED_GROUPS }, groups, (group) => [
      group.name,
      formatCount(group.images.used),
      ...shown.map((channel) => spreadValue(group, channel)),
    ]);
    return [el("div", { class: "beside wide-second" }, whiskerPlot(channels, shown, plotted), numbers)];
  });
  const cut = isCut ? ` The largest come first, and the plot has ${MAX_PLOTTED_GROUPS}.` : "";
  const about = `Mean ± std of ${countOf(groups.length, "group")}.${cut}`;
  return card({ id: "groups", title: "Groups", about, actions: [picker] }, content);
}
