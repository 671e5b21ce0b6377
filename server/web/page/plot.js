// Chart.js in an element that draws itself when it is shown, follows the colour scheme, and cleans up after itself.

import { el, fill } from "./dom.js";

/** @typedef {(hue: string, isFaint?: boolean) => string} Palette */

/** Each changes a plot's colours or its size. Without a new drawing, paper would squeeze that of the screen. */
const MEDIA = [matchMedia("screen and (prefers-color-scheme: dark)"), matchMedia("print")];

class PlotElement extends HTMLElement {
  /**
   * @param {string} description
   * @param {(color: Palette) => ChartConfig} configure
   */
  constructor(description, configure) {
    super();
    this.description = description;
    this.configure = configure;
    /** @type {Chart | undefined} */
    this.chart = undefined;
    this.redraw = () => this.draw();
  }

  connectedCallback() {
    for (const media of MEDIA) media.addEventListener("change", this.redraw);
    // The rest of the page is laid out by then, so the size is final.
    queueMicrotask(this.redraw);
  }

  disconnectedCallback() {
    for (const media of MEDIA) media.removeEventListener("change", this.redraw);
    this.erase();
  }

  erase() {
    if (this.chart) this.chart.destroy();
    this.chart = undefined;
  }

  draw() {
    this.erase();
    if (!this.isConnected) return;
    const style = getComputedStyle(this);
    /** @type {Palette} */
    const color = (hue, isFaint) => style.getPropertyValue(`--${hue}`).trim() + (isFaint ? "38" : "");
    Chart.defaults.color = color("muted");
    Chart.defaults.borderColor = color("line");
    Chart.defaults.font.family = style.fontFamily;
    const canvas = el("canvas", { role: "img", "aria-label": this.description });
    fill(this, canvas);
    const config = this.configure(color);
    const options = { animation: false, maintainAspectRatio: false, locale: "en-US", ...config.options };
    this.chart = new Chart(canvas, { ...config, options });
  }
}
customElements.define("pixstat-plot", PlotElement);

/**
 * @param {string} description For those who cannot see it.
 * @param {(color: Palette) => ChartConfig} configure
 * @returns {HTMLElement}
 */
export function plot(description, configure) {
  return new PlotElement(description, configure);
}

/**
 * @param {string} title
 * @param {object} settings
 */
export function axis(title, settings = {}) {
  const ticks = { maxTicksLimit: 6, maxRotation: 0, includeBounds: false };
  return { title: { display: title !== "", text: title }, grid: { drawBorder: false }, ticks, ...settings };
}

/**
 * Series differ in their strokes too, so that colour is not needed to tell them apart.
 * @param {number} index
 * @param {string} color
 */
export function stroke(index, color) {
  return { borderColor: color, borderWidth: 1.5, borderDash: index === 0 ? [] : [5, 3], pointRadius: 0 };
}
