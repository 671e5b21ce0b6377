import { el } from "./dom.js";
import { countOf, formatCount } from "./format.js";
import { table } from "./table.js";
import { card } from "./widgets.js";

/** @param {Overview} stats */
export function problemsCard({ problems, images }, head = { id: "problems", title: "Failed" }) {
  const cut = images.failed > problems.length ? ` The first ${formatCount(problems.length)} are listed.` : "";
  const about = `${countOf(images.failed, "file")} could not be used.${cut}`;
  const columns = ["File", "Problem", "Reason"];
  return card({ ...head, about },
    table({ label: "Files that failed", columns, kind: "words", first: 10 }, problems, (problem) => [
      el("span", { class: "path" }, problem.path),
      el("span", { class: "badge" }, problem.kind.replaceAll("_", " ")),
      problem.message,
    ]));
}

/**
 * @param {NonNullable<Overview["skipped_files"]>} files
 * @param {number} count
 */
export function skippedCard(files, count) {
  const cut = count > files.length ? ` The first ${formatCount(files.length)} are listed.` : "";
  const about = `${countOf(count, "other file")} ${count === 1 ? "was" : "were"} not read as an image.${cut}`;
  return card({ id: "skipped", title: "Skipped", about },
    table({ label: "Files that were skipped", columns: ["File", "What it is"], kind: "words", first: 5 }, files,
      ({ path, what }) => [el("span", { class: "path" }, path), what]));
}
