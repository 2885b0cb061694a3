// The one question that can be answered. Nothing in the list beside it answers anything.
import { Answers } from "./answers.js";
import { call, causeOf, isRefusal } from "./api.js";
import { badge, fill, make } from "./dom.js";
import { evidenceFor } from "./evidence.js";
import { emptyState, iconButton } from "./icons.js";
import { badgesOf } from "./question-list.js";
import { running } from "./time.js";

/** @import { Question } from "./types.js" */

export class QuestionCard {
  element = make("section", { class: "card", "aria-label": "The question" });

  /** @type {Answers | undefined} */
  answers;

  #loading = new AbortController();
  #events;

  /** @param {{answered: (id: string) => void, back: () => void}} events */
  constructor(events) {
    this.#events = events;
  }

  /** @param {...import("./dom.js").Child} content */
  #clear(...content) {
    this.#loading.abort();
    this.#loading = new AbortController();
    this.answers = undefined;
    fill(this.element, ...content);
  }

  #backButton() {
    const button = iconButton("back", "Back to the list", this.#events.back);
    button.classList.add("narrow-only");
    return button;
  }

  /** @param {Question} question */
  async show(question) {
    const top = make(
      "header",
      {},
      this.#backButton(),
      badge(question.agent),
      ...badgesOf(question),
      running(question.deadline, "left"),
    );
    this.#clear(top);

    const { signal } = this.#loading;
    try {
      const detail = await call("question", { id: question.id }, signal);
      if (signal.aborted) return;

      const evidence = make("div", { class: "evidence", tabindex: "0" }, ...evidenceFor(detail));
      this.answers = new Answers(detail, () => this.#events.answered(detail.id));
      this.element.append(evidence, this.answers.element);
    } catch (error) {
      if (signal.aborted || isRefusal(error, 404)) return;
      const retry = make(
        "button",
        { class: "link", click: () => this.show(question) },
        "Try again",
      );
      this.element.append(
        emptyState("warning", "It cannot be shown", `${causeOf(error)}. `, retry),
      );
    }
  }

  showEnded() {
    this.#clear(
      make("header", { class: "narrow-only" }, this.#backButton()),
      emptyState(
        "clock",
        "That question is no longer waiting",
        "It expired, was withdrawn, or was answered elsewhere. The history says which.",
      ),
    );
  }

  showNothing() {
    this.#clear();
  }
}
