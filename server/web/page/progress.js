import { el, fill } from "./dom.js";
import { card } from "./widgets.js";

/** @param {HTMLElement} cancel */
export function progressCard(cancel) {
  const bar = el("progress", { max: 1, "aria-label": "Progress" });
  const words = el("p", { class: "muted" });
  const heading = el("span");
  return {
    element: card({ id: "progress", title: heading, actions: [cancel] }, bar, words),
    /**
     * @param {number | null} share Null while it is not known.
     * @param {string} text
     * @param {string} title
     */
    update(share, text, title = "Scanning") {
      fill(heading, title);
      if (share === null) bar.removeAttribute("value");
      else bar.value = share;
      fill(words, share !== null && `${Math.min(Math.floor(share * 100), 100)}% · `, text);
    },
  };
}
