// The controls that answer one question. They are made for that question and never reused.
import { call, isRefusal } from "./api.js";
import { toast, toastFailure } from "./dialogs.js";
import { Settling, make } from "./dom.js";

/** @import { Detail, Scope } from "./types.js" */

/**
 * A scope keeps its key, wherever it stands among a question's choices.
 * @type {Record<Scope, {key: string, reach: string, short: string}>}
 */
export const SCOPES = {
  once: { key: "o", reach: "once", short: "Once" },
  task: { key: "t", reach: "for this task", short: "This task" },
  session: { key: "s", reach: "for this session", short: "This session" },
  "1h": { key: "h", reach: "for 1 hour", short: "1 hour" },
  "1d": { key: "y", reach: "for 1 day", short: "1 day" },
};

export const DENY_KEY = "d";

/**
 * @param {{name: string, label?: string, key: string, style: string}} looks
 * @param {EventListener} click
 */
function answerButton({ name, label = name, key, style }, click) {
  return make(
    "button",
    {
      type: "button",
      class: `button ${style}`,
      "aria-label": name,
      "aria-keyshortcuts": key,
      click,
    },
    label,
    make("kbd", {}, key),
  );
}

/** @param {Detail} detail */
function reachOfAnswers({ kind, scopes, access, tainted, floor }) {
  if (kind === "secret")
    return "The agent never sees the value. It is kept for later requests too.";
  if (floor) return "This is a floor, so it can only be allowed once.";
  if (scopes.length === 1) return "An approval covers this exact action, once.";

  const when = tainted ? "even while tainted" : "while it stays clean";
  return `“Once” is this exact action. The others cover ${access}, ${when}.`;
}

export class Answers {
  #controls = make("fieldset", { class: "answers", "aria-label": "Your answer" });
  #settling = new Settling(this.#controls, () => this.#controls.querySelector("input")?.focus());
  #detail;
  #answered;

  /** Whether an answer is on its way from here, so that the question is expected to go. */
  sent = false;

  /**
   * @param {Detail} detail
   * @param {() => void} answered
   */
  constructor(detail, answered) {
    this.#detail = detail;
    this.#answered = answered;

    const deny = answerButton({ name: "Deny", key: DENY_KEY, style: "deny" }, () =>
      this.#send("Denied", () => call("deny", { ids: [detail.id] })),
    );
    const allow = detail.kind === "secret" ? [this.#secretForm()] : this.#scopeButtons();
    this.#controls.append(...allow, deny);
    this.element = make("footer", {}, this.#controls, make("p", {}, reachOfAnswers(detail)));
    this.settle();
  }

  /** Call it whenever the question comes into view. */
  settle() {
    if (!this.sent) this.#settling.restart();
  }

  /** @param {string} key */
  press(key) {
    const button = this.#controls.querySelector(`[aria-keyshortcuts="${key}"]`);
    if (button instanceof HTMLButtonElement && button.checkVisibility()) button.click();
  }

  #scopeButtons() {
    return this.#detail.scopes.map((scope, at) => {
      const { key, reach, short } = SCOPES[scope];
      const name = `Allow ${reach}`;
      const looks = at === 0 ? { style: "primary" } : { style: "", label: short };
      return answerButton({ name, key, ...looks }, () =>
        this.#send(`Allowed ${reach}`, () => call("approve", { id: this.#detail.id, scope })),
      );
    });
  }

  #secretForm() {
    const { id, action } = this.#detail;
    const label = `Secret for ${action.host}`;
    const field = make("input", {
      type: "password",
      required: true,
      autocomplete: "off",
      placeholder: label,
      "aria-label": label,
    });

    /** @param {Event} event */
    const submit = (event) => {
      event.preventDefault();
      this.#send("Secret saved", () => call("secret", { id, value: field.value }));
    };
    return make(
      "form",
      { submit },
      field,
      make("button", { class: "button primary" }, "Save and send"),
    );
  }

  /**
   * @param {string} outcome
   * @param {() => Promise<unknown>} act
   */
  async #send(outcome, act) {
    this.sent = true;
    this.#settling.hold();
    try {
      await act();
      toast(`${outcome}: ${this.#detail.summary}`);
      this.#answered();
    } catch (error) {
      if (isRefusal(error, 404)) toast("Too late: that question had already ended", true);
      else toastFailure("answer", error);
      this.sent = false;
      this.settle();
    }
  }
}
