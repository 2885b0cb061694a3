// Times on the daemon's clock, which behind a reverse proxy is not the browser's.
import { make } from "./dom.js";

const URGENT_MS = 20_000;

let skew = 0;

/** @param {number} daemonNow */
export function setClock(daemonNow) {
  skew = daemonNow - Date.now();
}

/** @param {number} milliseconds */
function span(milliseconds) {
  const seconds = Math.max(0, Math.round(milliseconds / 1000));
  const minutes = Math.floor(seconds / 60);
  if (minutes >= 600) return `${Math.round(minutes / 60)}h`;
  if (minutes >= 60) return `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
  if (minutes >= 10) return `${minutes}m`;
  return minutes > 0 ? `${minutes}m ${String(seconds % 60).padStart(2, "0")}s` : `${seconds}s`;
}

/** @param {HTMLTimeElement} element */
function tick(element) {
  const ahead = Date.parse(element.dateTime) - Date.now() - skew;
  const left = element.classList.contains("left");
  element.textContent = left ? `${span(ahead)} left` : `${span(-ahead)} ago`;
  element.classList.toggle("urgent", left && ahead < URGENT_MS);
}

/**
 * @param {number} instant
 * @param {string} kind
 */
function timeElement(instant, kind) {
  const date = new Date(instant);
  return make("time", { class: kind, datetime: date.toISOString(), title: date.toLocaleString() });
}

/**
 * A time that keeps itself current.
 * @param {number} instant
 * @param {"left" | "ago"} direction
 */
export function running(instant, direction) {
  const element = timeElement(instant, `running ${direction}`);
  tick(element);
  return element;
}

/** @param {number} instant */
export function clockTime(instant) {
  const date = new Date(instant);
  const today = date.toDateString() === new Date().toDateString();
  const day = today ? "" : date.toLocaleDateString([], { month: "short", day: "numeric" }) + " ";

  const element = timeElement(instant, "clock");
  element.textContent = day + date.toLocaleTimeString([], { hourCycle: "h23" });
  return element;
}

setInterval(() => {
  for (const element of document.querySelectorAll("time")) {
    if (element.classList.contains("running")) tick(element);
  }
}, 1000);
