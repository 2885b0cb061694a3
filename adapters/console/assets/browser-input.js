// Carries a person's mouse and keys from the picture to the page that it shows.
import { call } from "./api.js";
import { toastFailure } from "./dialogs.js";

/** @typedef {{kind: string} & Record<string, string | number>} Input */

const LINE_PIXELS = 40;

/** Sends one batch at a time, so that nothing overtakes what came before it. */
export class InputQueue {
  /** @type {{id: string, events: Input[]} | null} */
  #open = null;
  #sending = Promise.resolve();

  /**
   * @param {string} id The browser's.
   * @param {Input} input
   */
  add(id, input) {
    if (this.#open?.id !== id) {
      const batch = { id, events: [] };
      this.#open = batch;
      this.#sending = this.#sending.then(async () => {
        if (this.#open === batch) this.#open = null;
        await call("input", batch).catch((error) => toastFailure("reach the page", error));
      });
    }
    const events = this.#open.events;
    if (input.kind === "move" && events.at(-1)?.kind === "move") events.pop();
    events.push(input);
  }

  /** Ends when all that was added has arrived. */
  drained() {
    return this.#sending;
  }
}

/**
 * The guarded browser runs on Linux, where Control does what a Mac's Command does.
 * @param {MouseEvent | KeyboardEvent} event
 */
function modifiersOf(event) {
  return (
    (event.altKey ? 1 : 0) | (event.ctrlKey || event.metaKey ? 2 : 0) | (event.shiftKey ? 8 : 0)
  );
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {(input: Input) => void} give
 * @param {() => boolean} held Otherwise a passing mouse is not input.
 */
export function captureInput(canvas, give, held) {
  /**
   * @param {string} kind
   * @param {MouseEvent} event
   */
  function mouse(kind, event) {
    const box = canvas.getBoundingClientRect();
    return {
      kind,
      x: (event.clientX - box.left) / box.width,
      y: (event.clientY - box.top) / box.height,
      button: event.button,
      buttons: event.buttons,
      clicks: event.detail,
      modifiers: modifiersOf(event),
    };
  }

  /** @param {KeyboardEvent} event */
  function key(event) {
    event.stopPropagation();
    const modifiers = modifiersOf(event);
    if (event.key === "Escape" && event.shiftKey) return canvas.blur();
    // The clipboard is this computer's, so its content comes as the paste event.
    if (event.code === "KeyV" && modifiers === 2) return;

    event.preventDefault();
    const { code, keyCode } = event;
    give({ kind: event.type, text: event.key, code, keyCode, modifiers });
  }

  canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
  canvas.onmousedown = (event) => give(mouse("down", event));
  canvas.onmouseup = (event) => give(mouse("up", event));
  canvas.onmousemove = (event) => {
    if (held() || event.buttons) give(mouse("move", event));
  };
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.onwheel = (event) => {
    if (!held()) return;
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_PIXELS;
    give({ ...mouse("wheel", event), scrollX: event.deltaX * unit, scrollY: event.deltaY * unit });
  };
  canvas.onkeydown = canvas.onkeyup = key;
  document.addEventListener("paste", (event) => {
    const text = event.clipboardData?.getData("text/plain");
    if (text && document.activeElement === canvas) give({ kind: "paste", text });
  });
}
