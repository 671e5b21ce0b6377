// Taking a file from this computer: picked, or dropped anywhere on any page.

import { el } from "./dom.js";
import { button } from "./widgets.js";

/** @param {(file: File) => void} onFile */
export function dropZone(onFile) {
  const picker = el("input", { type: "file", hidden: true });
  picker.addEventListener("change", () => {
    if (picker.files && picker.files.length > 0) onFile(picker.files[0]);
    picker.value = "";
  });
  return el("div", { class: "drop-zone" },
    el("p", {}, "Or drop an archive or an image here"), button("Choose a file", () => picker.click()), picker);
}

/**
 * Without this, the browser would leave the page for the file.
 * @param {(file: File | undefined) => void} onDrop Gets nothing for a folder, or for several files.
 */
export function catchDrops(onDrop) {
  /** @param {DragEvent} event */
  function onDrag(event) {
    const dragged = event.dataTransfer;
    if (!dragged || !dragged.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", event.type === "dragover");
    if (event.type !== "drop") return;
    const hasFolder = [...dragged.items].map((item) => item.webkitGetAsEntry()).some((at) => at && at.isDirectory);
    onDrop(dragged.files.length === 1 && !hasFolder ? dragged.files[0] : undefined);
  }
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) document.addEventListener(type, onDrag);
}
