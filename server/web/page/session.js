// State that survives a reload. If storage is full or blocked, the page works without it.

// Servers behind one proxy share an origin, and differ in their prefix.
const PREFIX = `pixstat:${location.pathname}:`;

/** @param {string} name */
export function recall(name) {
  try {
    return sessionStorage.getItem(PREFIX + name) || "";
  } catch (forbidden) {
    return "";
  }
}

/**
 * @param {string} name
 * @param {string} value
 */
export function remember(name, value) {
  try {
    // Otherwise an older value would remain in place of the one that did not fit.
    sessionStorage.removeItem(PREFIX + name);
    sessionStorage.setItem(PREFIX + name, value);
  } catch (full) {
    console.warn(`the ${name} will be lost on reload`);
  }
}
