// The keyboard and the touch controls. Keys go by their place, so one hand shape fits every layout.

const KEYS = {
  KeyA: "left",
  ArrowLeft: "left",
  KeyD: "right",
  ArrowRight: "right",
  KeyW: "jump",
  ArrowUp: "jump",
  Space: "fire",
};

/** The action of each key and each finger that is down. A finger beside the controls has none. */
const held = new Map();
/** What has been pressed since the last frame, so that a tap between two frames counts. */
const tapped = new Set();
const controls = document.querySelectorAll("[data-action]");

function hold(holder, action) {
  if (held.get(holder) !== action) tapped.add(action);
  held.set(holder, action);
}

addEventListener("keydown", (event) => {
  const { code, target } = event;
  if (target.id === "name" && event.key === "Enter") return target.blur();
  const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
  const isTyped = target instanceof HTMLInputElement;
  const pressesButton = code === "Space" && target instanceof HTMLButtonElement;
  if (!(code in KEYS) || isShortcut || isTyped || pressesButton) return;
  event.preventDefault();
  hold(code, KEYS[code]);
});
addEventListener("keyup", ({ code }) => held.delete(code));

/** A finger can slide from one control to the next. */
function follow({ pointerId, clientX, clientY }) {
  hold(pointerId, document.elementFromPoint(clientX, clientY)?.dataset.action);
}
for (const pad of document.querySelectorAll(".pad")) {
  pad.addEventListener("pointerdown", follow);
  pad.addEventListener("contextmenu", (event) => event.preventDefault());
}
addEventListener("pointermove", (event) => held.has(event.pointerId) && follow(event));
addEventListener("pointerup", ({ pointerId }) => held.delete(pointerId));
addEventListener("pointercancel", ({ pointerId }) => held.delete(pointerId));

// A page that loses the keyboard never hears of the key going up.
addEventListener("blur", () => held.clear());
document.addEventListener("visibilitychange", () => held.clear());

export function readPad() {
  const down = new Set([...tapped, ...held.values()]);
  const pad = {
    run: down.has("right") - down.has("left"),
    jump: tapped.has("jump"),
    fire: down.has("fire"),
  };
  for (const control of controls)
    control.classList.toggle("down", down.has(control.dataset.action));
  tapped.clear();
  return pad;
}
