import { el } from "./dom.js";
import { countOf, formatCount } from "./format.js";
import { table } from "./table.js";
import { card } from "./widgets.js";

/** @param {Stats} stats */
export function problemsCard({ problems, images }) {
  const cut = images.failed > problems.length ? ` The first ${formatCount(problems.length)} are listed.` : "";
  const about = `${countOf(images.failed, "file")} could not be included in the statistics.${cut}`;
  const columns = ["File", "Problem", "Reason"];
  return card({ id: "problems", title: "Left out", about },
    table({ label: "Files that were left out", columns, kind: "words", first: 10 }, problems, (problem) => [
      el("span", { class: "path" }, problem.path),
      el("span", { class: "badge" }, problem.kind.replaceAll("_", " ")),
      problem.message,
    ]));
}
