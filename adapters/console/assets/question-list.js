// The waiting questions, grouped by host, oldest first. It draws a bounded number of them.
import { Rows, badge, counted, make } from "./dom.js";
import { running } from "./time.js";
import { revealed } from "./untrusted.js";

/** @import { Question } from "./types.js" */
/** @typedef {{name: string, questions: Question[]}} Group */
/** @typedef {{choose: (question: Question) => void, denyGroup: (name: string) => void}} Events */

const FIRST_ROWS = 4;
const MORE_ROWS = 50;
const GROUPS = 30;

/** @param {Question} question */
export function badgesOf({ floor, tainted, parked, kind }) {
  return [
    floor && badge("floor", "bad"),
    tainted && badge("tainted", "warn"),
    parked && badge("parked", "info"),
    kind === "secret" && badge("needs a secret", "info"),
  ];
}

/**
 * The group's heading has it already. Plain HTTP and unusual ports stay in view.
 * @param {Question} question
 */
function withoutHost({ kind, summary, group }) {
  const [method] = summary.split(" ", 1);
  const usual = `${method} https://${group}/`;
  if (kind !== "request" || !summary.startsWith(usual)) return summary;
  return `${method} /${summary.slice(usual.length)}`;
}

/**
 * @param {Question} question
 * @param {Events} events
 */
function questionRow(question, events) {
  return make(
    "button",
    { class: "question-row", click: () => events.choose(question) },
    make("span", { class: "summary" }, revealed(withoutHost(question))),
    make(
      "span",
      { class: "meta" },
      make("span", { class: "agent" }, question.agent),
      ...badgesOf(question),
      running(question.deadline, "left"),
    ),
  );
}

class GroupSection {
  #limit = FIRST_ROWS;
  #count = make("span", { class: "count" });

  /**
   * @param {string} name
   * @param {Events} events
   * @param {() => void} redraw
   */
  constructor(name, events, redraw) {
    const denyAll = () => events.denyGroup(name);
    this.deny = make("button", { class: "link", click: denyAll }, "Deny all");
    this.more = make("button", { class: "more" });
    this.more.onclick = () => {
      this.#limit += MORE_ROWS;
      redraw();
    };

    /** @type {Rows<Question>} */
    this.rows = new Rows(
      make("div"),
      (one) => one.id,
      (one) => questionRow(one, events),
    );
    const heading = make("header", {}, make("h3", { title: name }, name), this.#count, this.deny);
    this.element = make(
      "section",
      { class: "group", "aria-label": name },
      heading,
      this.rows.parent,
      this.more,
    );
  }

  /**
   * @param {Question[]} questions
   * @param {Question | undefined} chosen
   */
  show(questions, chosen) {
    const shown = questions.filter((one, at) => at < this.#limit || one === chosen);
    this.rows.show(shown);
    for (const question of shown) {
      this.rows.of(question)?.setAttribute("aria-current", String(question === chosen));
    }

    this.#count.textContent = questions.length.toLocaleString("en");
    this.deny.hidden = questions.length < 2;
    this.more.hidden = shown.length === questions.length;
    this.more.textContent = `${(questions.length - shown.length).toLocaleString("en")} more`;
  }
}

export class QuestionList {
  /** @type {WeakMap<HTMLElement, GroupSection>} */
  #sections = new WeakMap();
  #limit = GROUPS;
  #more = make("button", { class: "more" });
  #redraw = () => {};

  /** @param {Events} events */
  constructor(events) {
    /** @type {Rows<Group>} */
    this.groups = new Rows(
      make("div"),
      (group) => group.name,
      ({ name }) => {
        const section = new GroupSection(name, events, () => this.#redraw());
        this.#sections.set(section.element, section);
        return section.element;
      },
    );
    this.#more.onclick = () => {
      this.#limit += GROUPS;
      this.#redraw();
    };
    this.element = make("div", { class: "question-list" }, this.groups.parent, this.#more);
  }

  /**
   * @param {Group[]} groups
   * @param {Question | undefined} chosen
   */
  show(groups, chosen) {
    this.#redraw = () => this.show(groups, chosen);
    const shown = groups.filter((group, at) => at < this.#limit || group.name === chosen?.group);
    this.groups.show(shown);
    for (const group of shown) {
      const element = this.groups.of(group);
      if (element) this.#sections.get(element)?.show(group.questions, chosen);
    }

    this.#more.hidden = shown.length === groups.length;
    this.#more.textContent = counted(groups.length - shown.length, "more group");
  }

  scrollToChosen() {
    this.element.querySelector('[aria-current="true"]')?.scrollIntoView({ block: "nearest" });
  }
}
