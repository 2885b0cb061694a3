// The way in: a link's code, a reverse proxy's word, or the passphrase.
import { call, causeOf, greet, isRefusal, logIn, otherTabs } from "./api.js";
import { fill, make } from "./dom.js";

/** @import { Greeting } from "./types.js" */

/** Takes the code out of the address bar and the tab's history. */
function takeCode() {
  const code = new URLSearchParams(location.hash.slice(1)).get("login");
  if (code !== null) history.replaceState(null, "", "/");
  return code;
}

async function isLoggedIn() {
  try {
    await call("grants", {});
    return true;
  } catch (error) {
    if (isRefusal(error, 401)) return false;
    if (isRefusal(error, 503)) return true;
    throw error;
  }
}

/** @param {HTMLElement} alert */
function passphraseForm(alert) {
  const field = make("input", {
    type: "password",
    required: true,
    autocomplete: "current-password",
  });
  const button = make("button", { class: "button primary" }, "Log in");

  /** @param {Event} event */
  async function submit(event) {
    event.preventDefault();
    button.disabled = true;
    try {
      await logIn({ passphrase: field.value });
      location.reload();
    } catch (error) {
      alert.textContent = causeOf(error);
      button.disabled = false;
      field.select();
    }
  }
  return make("form", { submit }, make("label", {}, "Passphrase", field), button);
}

/**
 * @param {Greeting | undefined} greeting
 * @param {string} problem
 */
function showEntrance(greeting, problem) {
  const alert = make("p", { class: "problem", role: "alert" }, problem);
  const byLink = make(
    "div",
    {},
    make("p", {}, "Run this in a terminal. It gives you a link that logs in once."),
    make("pre", { class: "command" }, "tipstaff console"),
  );
  const panel = make(
    "main",
    { class: "entrance" },
    make("img", { src: "/icon.svg", alt: "", width: "48", height: "48" }),
    make("h1", {}, "Log in to Tipstaff"),
    greeting?.passphrase ? passphraseForm(alert) : byLink,
    alert,
  );
  fill(document.body, panel);
  panel.querySelector("input")?.focus();
  otherTabs.onmessage = () => location.reload();
}

/**
 * Logs in with what is at hand, or else shows how to.
 * @returns {Promise<Greeting | undefined>} Nothing when a person has yet to log in.
 */
export async function enter() {
  const code = takeCode();
  let greeting;
  let problem = "";
  try {
    greeting = await greet();
    if (code) await logIn({ code }).catch((error) => (problem = causeOf(error)));
    if (await isLoggedIn()) return greeting;

    if (greeting.identity) {
      await logIn({});
      if (await isLoggedIn()) return greeting;
    }
    if (code || greeting.identity) problem ||= "the browser did not keep the login's cookie";
  } catch (error) {
    problem = causeOf(error);
  }
  showEntrance(greeting, problem);
  return undefined;
}
