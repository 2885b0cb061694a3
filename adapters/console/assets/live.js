// Keeps the questions, and the list in view, in step with the daemon. There is one call in flight
// at a time, so a slow page falls behind by updating less often, and never by queueing.
import { call, causeOf, isRefusal } from "./api.js";
import { setClock } from "./time.js";

/** @import { ListName, View } from "./types.js" */
/** @typedef {"live" | "lost" | "outage"} Link */

const RETRY_MS = 1000;

let leading = false;
let interruption = new AbortController();

/** Whether this is the one tab that keeps watch, and notifies, while it is hidden. */
export function isLeading() {
  return leading;
}

/** Has the lists looked at again now. */
export function nudge() {
  interruption.abort();
}

/** @param {number} milliseconds */
function pause(milliseconds) {
  return new Promise((resolve) => {
    setTimeout(resolve, milliseconds);
    interruption.signal.addEventListener("abort", resolve);
  });
}

/**
 * Ends when the login does.
 * @param {() => View[]} watched
 * @param {(link: Link, cause: string) => void} report
 */
export async function follow(watched, report) {
  /** @type {Partial<Record<ListName, number>>} */
  let seen = {};

  async function catchUp() {
    const views = watched();
    const history = views.some((view) => view.name === "history") ? seen.history : undefined;
    const latest = await call("changes", { ...seen, history }, interruption.signal);
    setClock(latest.now);
    if (latest.outage) {
      report("outage", latest.outage);
      return false;
    }

    const stale = views.filter(({ name }) => name !== "browser" && seen[name] !== latest[name]);
    await Promise.all(stale.map((view) => view.refresh()));
    seen = latest;
    report("live", "");
    return true;
  }

  for (;;) {
    if (interruption.signal.aborted) {
      interruption = new AbortController();
      seen = {};
    }

    // A browser has six connections to a host, for all of its tabs together.
    const resting = document.hidden && !leading;
    try {
      if (!resting && (await catchUp())) continue;
    } catch (error) {
      if (isRefusal(error, 401)) return;
      if (interruption.signal.aborted) continue;
      report(isRefusal(error, 503) ? "outage" : "lost", causeOf(error));
    }
    seen = {};
    await pause(RETRY_MS);
  }
}

document.addEventListener("visibilitychange", nudge);

navigator.locks.request("watch", () => {
  leading = true;
  return new Promise(() => {});
});
