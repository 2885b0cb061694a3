// The half of a login that belongs to this origin. The browser signs with it, and lets no script
// read it back.
import { hexOf } from "./formats.js";

const encoder = new TextEncoder();

/**
 * @param {IDBTransactionMode} mode
 * @param {(store: IDBObjectStore) => IDBRequest} act
 * @returns {Promise<unknown>}
 */
function withStore(mode, act) {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open("tipstaff");
    opening.onerror = () => reject(opening.error);
    opening.onupgradeneeded = () => opening.result.createObjectStore("login");
    opening.onsuccess = () => {
      const transaction = opening.result.transaction("login", mode);
      const request = act(transaction.objectStore("login"));
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error);
      opening.result.close();
    };
  });
}

/** @param {string} secret */
export async function keepKey(secret) {
  const hmac = { name: "HMAC", hash: "SHA-256" };
  const key = await crypto.subtle.importKey("raw", encoder.encode(secret), hmac, false, ["sign"]);
  await withStore("readwrite", (store) => store.put(key, "key"));
}

export async function dropKey() {
  await withStore("readwrite", (store) => store.delete("key"));
}

/**
 * The token for this origin and this run of the daemon. Empty without a key.
 * @param {string} boot
 */
export async function tokenFor(boot) {
  const key = await withStore("readonly", (store) => store.get("key"));
  if (!(key instanceof CryptoKey)) return "";

  const mac = await crypto.subtle.sign("HMAC", key, encoder.encode(`${location.origin} ${boot}`));
  return hexOf(new Uint8Array(mac));
}
