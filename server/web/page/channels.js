// How channels are named, coloured and chosen.

import { el, fill } from "./dom.js";

const MAX_SIDE_BY_SIDE = 4;
const CHANNEL_HUES = new Map([
  ["r", "red"], ["red", "red"], ["g", "green"], ["green", "green"], ["b", "blue"], ["blue", "blue"], ["gray", "gray"],
]);

/** @param {string[]} channels */
export function hasManyBands(channels) {
  return channels.length > MAX_SIDE_BY_SIDE;
}

/**
 * A colour of the style sheet. A channel has its own only if its name is a colour.
 * @param {string} channel
 */
export function hueOf(channel) {
  return CHANNEL_HUES.get(channel.toLowerCase()) || "accent";
}

/** @param {string} channel */
export function channelName(channel) {
  return /^\d+$/.test(channel) ? `Band ${channel}` : channel;
}

/** @param {string} channel */
export function channelLabel(channel) {
  return el("span", { class: `channel ${hueOf(channel)}` }, channelName(channel));
}

/**
 * Shows all channels if there are few, and otherwise the selected one.
 * @param {string[]} channels
 * @param {(shown: number[]) => Child[]} render
 */
export function channelChooser(channels, render) {
  const content = el("div", { class: "stack" });
  const menu = el("select", {}, ...channels.map((channel) => el("option", {}, channel)));
  const redraw = () => fill(content, ...render(hasManyBands(channels) ? [menu.selectedIndex] : [...channels.keys()]));
  menu.addEventListener("change", redraw);
  redraw();
  return { picker: hasManyBands(channels) && el("label", { class: "inline" }, "Band", menu), content, redraw };
}
