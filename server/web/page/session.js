// What outlasts a reload. Storage may be full or forbidden, and the page then works without it.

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
    // So that an older value does not stand in for one that did not fit.
    sessionStorage.removeItem(PREFIX + name);
    sessionStorage.setItem(PREFIX + name, value);
  } catch (full) {
    console.warn(`the ${name} will not outlast a reload`);
  }
}
