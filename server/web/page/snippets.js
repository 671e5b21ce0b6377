import { copyButton } from "./copy.js";
import { el } from "./dom.js";
import { tabs } from "./tabs.js";
import { card, notice } from "./widgets.js";

/** @param {Snippet} snippet */
function snippetPanel({ name, description, text, warnings = [], error = "" }) {
  if (text === undefined) return notice("note", "Not available", error);
  return el("div", { class: "stack" },
    el("div", { class: "code" },
      el("div", { class: "heading" }, el("span", { class: "muted" }, description), copyButton("Copy snippet", text)),
      el("pre", { tabindex: 0, role: "group", "aria-label": `Snippet for ${name}` }, text)),
    ...warnings.map((warning) => notice("warning", "Warning", warning)));
}

/** @param {Snippet[]} snippets */
export function snippetsCard(snippets) {
  // Those that work come first, so that the open tab has something to copy.
  const ordered = [...snippets.filter(({ error }) => !error), ...snippets.filter(({ error }) => error)];
  const entries = ordered.map((snippet) => ({ name: snippet.name, render: () => snippetPanel(snippet) }));
  return card({ id: "snippets", title: "For your framework" }, tabs("snippets", "Framework", entries));
}
