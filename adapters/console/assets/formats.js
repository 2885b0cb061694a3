// From bytes and arguments to text that says exactly what they are.

/**
 * Adds line breaks and changes nothing else. Parsing would round a large integer.
 * @param {string} compact
 */
export function indentedJson(compact) {
  const pieces = [];
  let depth = 0;
  const lineBreak = () => "\n" + "  ".repeat(Math.min(depth, 20));

  for (let at = 0; at < compact.length; ++at) {
    const start = at;
    const character = compact[at];
    if (character === '"') {
      for (++at; at < compact.length && compact[at] !== '"'; ++at) {
        if (compact[at] === "\\") ++at;
      }
      pieces.push(compact.slice(start, at + 1));
    } else if (["{}", "[]"].includes(compact.slice(at, at + 2))) {
      pieces.push(compact.slice(start, ++at + 1));
    } else if (character === "{" || character === "[") {
      ++depth;
      pieces.push(character + lineBreak());
    } else if (character === "}" || character === "]") {
      depth = Math.max(0, depth - 1);
      pieces.push(lineBreak() + character);
    } else if (character === ",") {
      pieces.push(character + lineBreak());
    } else {
      pieces.push(character === ":" ? ": " : character);
    }
  }
  return pieces.join("");
}

/**
 * As it would be typed, so that the bounds of each argument are plain.
 * @param {string[]} words
 */
export function shellLine(words) {
  const quoted = (/** @type {string} */ word) => `'${word.replaceAll("'", "'\\''")}'`;
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : quoted(word))).join(" ");
}

/** @param {Uint8Array} bytes */
export function hexOf(bytes, separator = "") {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join(separator);
}

/** @param {Uint8Array} bytes */
function hexDump(bytes) {
  const lines = [];
  for (let at = 0; at < bytes.length; at += 16) {
    const row = bytes.subarray(at, at + 16);
    const letters = String.fromCharCode(...row).replace(/[^ -~]/g, ".");
    lines.push(`${hexOf(row, " ").padEnd(47)}  ${letters}`);
  }
  return lines.join("\n");
}

/**
 * @param {string} base64
 * @param {boolean} cut Whether it may end in the middle of a character.
 * @returns {{text: string, binary: boolean}}
 */
export function readable(base64, cut) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  try {
    const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
    return { text: decoder.decode(bytes, { stream: cut }), binary: false };
  } catch {
    return { text: hexDump(bytes), binary: true };
  }
}
