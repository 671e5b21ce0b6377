// Taking a file from this computer: picked, or dropped anywhere on the page.

import { el, fill } from "./dom.js";
import { button, notice } from "./widgets.js";

/**
 * @param {AbortSignal} signal
 * @param {(file: File) => void} onFile
 */
export function dropZone(signal, onFile) {
  const picker = el("input", { type: "file", hidden: true });
  picker.addEventListener("change", () => {
    if (picker.files && picker.files.length > 0) onFile(picker.files[0]);
    picker.value = "";
  });
  const refusal = el("div");
  const zone = el("div", { class: "drop-zone" },
    el("p", {}, "Or drop an archive or an image here"), button("Choose a file", () => picker.click()), picker, refusal);

  /** @param {DragEvent} event */
  function onDrag(event) {
    const dragged = event.dataTransfer;
    if (!dragged || !dragged.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.toggle("active", event.type === "dragover");
    if (event.type !== "drop") return;
    const hasFolder = [...dragged.items].map((item) => item.webkitGetAsEntry()).some((at) => at && at.isDirectory);
    const isOneFile = dragged.files.length === 1 && !hasFolder;
    fill(refusal, !isOneFile && notice("error", "One file only", "pack a folder or several files as a zip or a tar."));
    if (isOneFile) onFile(dragged.files[0]);
  }
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    document.addEventListener(type, onDrag, { signal });
  }
  return zone;
}
