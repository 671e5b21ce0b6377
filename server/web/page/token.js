// The server's token: asked for when a request is refused, and kept until the tab is closed.

import { el } from "./dom.js";
import { recall, remember } from "./session.js";
import { notice } from "./widgets.js";

let token = recall("token");
/** @type {Promise<boolean> | undefined} */
let question;

/** @returns {Record<string, string>} */
export function authorization() {
  // A header is bytes, one for each character.
  return token ? { Authorization: `Bearer ${String.fromCharCode(...new TextEncoder().encode(token))}` } : {};
}

/** @returns {Promise<boolean>} */
function showDialog() {
  const field = el("input", { type: "password", name: "token", required: true, autofocus: true });
  const form = el("form", { class: "stack" },
    el("h2", { id: "token-title" }, "This server needs its token"),
    el("p", { class: "muted" },
      "It is the server's PIXSTAT_TOKEN, or its PIXSTAT_READ_TOKEN for saved results. This tab remembers it."),
    token && notice("error", "Wrong token", "the server did not accept it."),
    el("label", {}, "Token", field),
    el("button", { class: "primary" }, "Continue"));
  const dialog = el("dialog", { "aria-labelledby": "token-title" }, form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    /** @param {string} answer */
    function finish(answer) {
      token = answer;
      remember("token", token);
      question = undefined;
      dialog.remove();
      resolve(answer !== "");
    }
    dialog.addEventListener("close", () => finish(""));
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      finish(field.value.trim());
    });
  });
}

export function changeToken() {
  token = "";
  return renewToken({});
}

/**
 * Whether there is another token to try. Requests that are rejected together share one dialog.
 * @param {Record<string, string>} refused What authorization() gave for the request.
 */
export async function renewToken(refused) {
  if (token && refused.Authorization !== authorization().Authorization) return true;
  if (!question) question = showDialog();
  return question;
}
