import { el, fill } from "./dom.js";
import { card } from "./widgets.js";

/** @param {HTMLElement} cancel */
export function progressCard(cancel) {
  const bar = el("progress", { max: 1, "aria-label": "Progress" });
  const words = el("p", { class: "muted" });
  return {
    element: card({ id: "progress", title: "Scanning", actions: [cancel] }, bar, words),
    /**
     * @param {number | null} share Null while it is not known.
     * @param {string} text
     */
    update(share, text) {
      if (share === null) bar.removeAttribute("value");
      else bar.value = share;
      fill(words, share !== null && `${Math.min(Math.floor(share * 100), 100)}% · `, text);
    },
  };
}
