// Calls to the daemon.
import { dropKey, keepKey, tokenFor } from "./login-key.js";

/** @import { Replies } from "./types.js" */

const PATIENCE_MS = 30_000;

/** The daemon answered, and did nothing. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * @param {unknown} error
 * @param {...number} statuses
 */
export function isRefusal(error, ...statuses) {
  return error instanceof Refusal && statuses.includes(error.status);
}

/** @param {unknown} error */
export function causeOf(error) {
  if (error instanceof Refusal) return error.message;
  const silent =
    error instanceof TypeError || (error instanceof Error && error.name === "TimeoutError");
  return silent ? "the daemon is not answering" : String(error);
}

let token = "";

/**
 * @template {keyof Replies} Name
 * @param {Name} name
 * @param {object} parameters
 * @param {AbortSignal} [cancel]
 * @returns {Promise<Replies[Name]>}
 */
async function post(name, parameters, cancel) {
  const timeout = AbortSignal.timeout(PATIENCE_MS);
  const response = await fetch(`/api/${name}`, {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-Tipstaff-Token": token },
    body: JSON.stringify(parameters),
    signal: cancel ? AbortSignal.any([cancel, timeout]) : timeout,
  });
  if (response.ok) return response.json();

  // A reverse proxy's own error page is not JSON.
  const body = await response.json().catch(() => ({ error: `status ${response.status}` }));
  throw new Refusal(response.status, body.error);
}

/** Learns how to log in, and derives the token for this run of the daemon. */
export async function greet() {
  const greeting = await post("hello", {});
  token = await tokenFor(greeting.boot);
  return greeting;
}

/**
 * A restart of the daemon, or a login in another tab, calls for a new token. The first try then did
 * nothing, so it is safe to repeat.
 * @type {typeof post}
 */
export async function call(name, parameters, cancel) {
  try {
    return await post(name, parameters, cancel);
  } catch (error) {
    if (!isRefusal(error, 401)) throw error;
    await greet();
    return post(name, parameters, cancel);
  }
}

/** Carries word of a login or a logout to the other tabs. */
export const otherTabs = new BroadcastChannel("login");

/** @param {{code?: string, passphrase?: string}} proof */
export async function logIn(proof) {
  await keepKey((await post("login", proof)).key);
  await greet();
  otherTabs.postMessage("in");
}

export async function logOut() {
  await call("logout", {});
  await dropKey();
  otherTabs.postMessage("out");
}
