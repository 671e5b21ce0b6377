// Paper has no buttons, so all that is folded away is unfolded before printing.

/**
 * @param {HTMLElement} element
 * @param {() => void} unfold It may add elements that are folded themselves.
 */
export function unfoldForPrint(element, unfold) {
  element.classList.add("folded");
  element.addEventListener("unfold", unfold);
}

addEventListener("beforeprint", () => {
  const next = () => document.querySelector(".folded");
  for (let element = next(); element; element = next()) {
    element.classList.remove("folded");
    element.dispatchEvent(new Event("unfold"));
  }
  for (const fold of document.querySelectorAll("details")) fold.open = true;
});
