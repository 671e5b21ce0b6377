import { el } from "./dom.js";
import { button } from "./widgets.js";

const CONFIRMATION_MS = 2000;

/**
 * Over plain HTTP, browsers offer navigator.clipboard only to localhost.
 * @param {string} text
 */
function copyBySelection(text) {
  const focused = document.activeElement;
  const field = el("textarea", { class: "unseen", readonly: true }, text);
  document.body.append(field);
  field.select();
  const copied = document.execCommand("copy");
  field.remove();
  if (focused instanceof HTMLElement) focused.focus();
  return copied;
}

/** @param {string} text */
async function copyText(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch (refusal) {
    return copyBySelection(text);
  }
}

/**
 * @param {string} label
 * @param {string} text
 */
export function copyButton(label, text) {
  let timer = 0;
  const element = button(label, async () => {
    element.style.minWidth = `${element.offsetWidth}px`;
    element.textContent = (await copyText(text)) ? "✓ Copied" : "Not copied";
    clearTimeout(timer);
    timer = setTimeout(() => (element.textContent = label), CONFIRMATION_MS);
  });
  element.setAttribute("aria-live", "polite");
  return element;
}
