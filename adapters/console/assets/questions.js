// Which questions wait, and which one is in front of the person.
//
// The card changes only by the person's own doing, or when it was empty. If its question ends
// elsewhere it says so and stays put, so a click or a key that is on its way lands on nothing.
import { DENY_KEY, SCOPES } from "./answers.js";
import { call } from "./api.js";
import { dialog, toast, toastFailure } from "./dialogs.js";
import { counted, make } from "./dom.js";
import { emptyState } from "./icons.js";
import { announce } from "./notify.js";
import { QuestionCard } from "./question-card.js";
import { QuestionList } from "./question-list.js";
import { revealed } from "./untrusted.js";

/** @import { Group } from "./question-list.js" */
/** @import { Question, View } from "./types.js" */

const ENDED_NOTICE_MS = 2500;
const LISTED_IN_DIALOG = 5;

/** @type {Map<string, Question>} */
const waiting = new Map();
/** How many more wait than the daemon has listed. */
let unlisted = 0;
/** @type {Group[]} */
let groups = [];
/** @type {Question | undefined} */
let chosen;
/** Until when the card says that its question has ended, even with no other one waiting. */
let endedUntil = 0;

export const questionCount = make("span", { class: "count", hidden: true });

const list = new QuestionList({ choose: open, denyGroup });
const card = new QuestionCard({ answered: (id) => drop([id]), back: close });
const panes = make("div", { class: "panes", hidden: true }, list.element, card.element);
const calm = emptyState(
  "check",
  "Nothing is waiting for you",
  "When an agent needs your consent, its question appears here. To see one, try ",
  make("code", {}, "tipstaff run -- curl example.com"),
);
calm.hidden = true;

function inOrder() {
  return groups.flatMap((group) => group.questions);
}

/** A group keeps its place for as long as it has questions. */
function regroup() {
  /** @type {Map<string, Question[]>} */
  const byName = new Map(groups.map(({ name }) => [name, []]));
  for (const question of waiting.values()) {
    const members = byName.get(question.group) ?? [];
    byName.set(question.group, members);
    members.push(question);
  }
  groups = [...byName].flatMap(([name, questions]) => (questions[0] ? { name, questions } : []));
}

function draw() {
  if (waiting.size === 0 && performance.now() >= endedUntil) {
    endedUntil = 0;
    card.showNothing();
    close();
  }
  panes.hidden = waiting.size === 0 && endedUntil === 0;
  calm.hidden = !panes.hidden;
  list.show(groups, chosen);

  const count = waiting.size + unlisted;
  questionCount.hidden = count === 0;
  questionCount.textContent = count.toLocaleString("en");
  document.title = count > 0 ? `(${count}) Tipstaff` : "Tipstaff";
}

/** @param {Question | undefined} question */
function choose(question) {
  if (question && question !== chosen) card.show(question);
  chosen = question;
  endedUntil = 0;
  draw();
  list.scrollToChosen();
}

/**
 * On a narrow screen the card takes the place of the list.
 * @param {Question} question
 */
function open(question) {
  if (!card.element.checkVisibility()) card.answers?.settle();
  panes.classList.add("open");
  choose(question);
}

function close() {
  panes.classList.remove("open");
}

/**
 * Takes away questions that the person has just answered, and moves on to the next.
 * @param {string[]} ids
 */
function drop(ids) {
  const order = inOrder();
  const from = chosen ? order.indexOf(chosen) : 0;
  ids.forEach((id) => waiting.delete(id));
  regroup();

  const waits = (/** @type {Question} */ one) => waiting.has(one.id);
  choose(order.slice(from).find(waits) ?? order.findLast(waits));
  announce([], waiting.size);
}

async function refresh() {
  const { fresh, gone, waiting: count } = await call("questions", { known: [...waiting.keys()] });
  const answeredHere = chosen && card.answers?.sent && gone.includes(chosen.id);
  if (answeredHere) drop(gone);

  gone.forEach((id) => waiting.delete(id));
  fresh.sort((one, other) => one.asked - other.asked).forEach((one) => waiting.set(one.id, one));
  unlisted = Math.max(0, count - waiting.size);
  regroup();

  if (chosen && !waiting.has(chosen.id)) {
    chosen = undefined;
    card.showEnded();
    endedUntil = performance.now() + ENDED_NOTICE_MS;
    setTimeout(draw, ENDED_NOTICE_MS + 50);
  }
  if (!chosen && endedUntil === 0) choose(inOrder()[0]);
  else draw();
  announce(fresh, count);
}

/**
 * Denies the questions that the group has now, and none that come while the person thinks.
 * @param {string} name
 */
async function denyGroup(name) {
  const questions = groups.find((group) => group.name === name)?.questions ?? [];
  const others = questions.length - LISTED_IN_DIALOG;
  const listing = make(
    "ul",
    { class: "listing" },
    ...questions.slice(0, LISTED_IN_DIALOG).map((one) => make("li", {}, revealed(one.summary))),
    others > 0 && make("li", { class: "others" }, `and ${others.toLocaleString("en")} more`),
  );
  const all = counted(questions.length, "question");
  if (!(await dialog(`Deny ${all} about ${name}?`, listing, `Deny ${all}`))) return;

  const ids = questions.map((one) => one.id);
  try {
    const { denied } = await call("deny", { ids });
    toast(`Denied ${counted(denied, "question")} about ${name}`);
    drop(ids);
  } catch (error) {
    toastFailure("deny them", error);
  }
}

/** @param {number} step */
function move(step) {
  const order = inOrder();
  const next = order[chosen ? order.indexOf(chosen) + step : 0];
  if (next) open(next);
}

/** @param {KeyboardEvent} event */
function answerByKey(event) {
  if (!event.repeat) card.answers?.press(event.key);
}

for (const event of ["visibilitychange", "hashchange"]) {
  addEventListener(event, () => card.answers?.settle());
}

const answerKeys = [DENY_KEY, ...Object.values(SCOPES).map((scope) => scope.key)];

/** @type {View} */
export const questionsView = {
  name: "questions",
  title: "Questions",
  element: make("div", { class: "questions" }, panes, calm),
  refresh,
  keys: {
    ...Object.fromEntries(answerKeys.map((key) => [key, answerByKey])),
    j: () => move(1),
    k: () => move(-1),
    D: () => chosen && denyGroup(chosen.group),
    Escape: close,
  },
};
