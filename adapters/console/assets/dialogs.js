// What appears over the page.
import { causeOf } from "./api.js";
import { make } from "./dom.js";

/** @import { Child } from "./dom.js" */

const TOAST_MS = 4000;
const FAILURE_MS = 10_000;

export const toasts = make("div", { class: "toasts", role: "status" });

/**
 * @param {string} message
 * @param {boolean} failed
 */
export function toast(message, failed = false) {
  const element = make("p", { class: failed ? "toast failed" : "toast" }, message);
  toasts.replaceChildren(element);
  setTimeout(() => element.remove(), failed ? FAILURE_MS : TOAST_MS);
}

/**
 * @param {string} what
 * @param {unknown} error
 */
export function toastFailure(what, error) {
  toast(`Could not ${what}: ${causeOf(error)}`, true);
}

/**
 * @param {string} title
 * @param {Child} content
 * @param {string} [action] The label of a destructive button.
 * @returns {Promise<boolean>} Whether that button was pressed.
 */
export function dialog(title, content, action) {
  const buttons = make(
    "form",
    { method: "dialog" },
    make("button", { class: "button", autofocus: true }, action ? "Cancel" : "Close"),
    action && make("button", { class: "button danger", value: "yes" }, action),
  );
  const element = make("dialog", { "aria-label": title }, make("h2", {}, title), content, buttons);
  document.body.append(element);
  element.showModal();

  return new Promise((resolve) => {
    element.addEventListener("close", () => {
      element.remove();
      resolve(element.returnValue === "yes");
    });
  });
}
