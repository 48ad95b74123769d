// The keyboard. Keys go by their place, so the same hand shape works on every layout.

const ACTIONS = {
  KeyA: "left",
  ArrowLeft: "left",
  KeyD: "right",
  ArrowRight: "right",
  KeyW: "jump",
  ArrowUp: "jump",
  Space: "fire",
};

const held = new Set();
/** What has been pressed since the last frame, so that a tap between two frames counts. */
const tapped = new Set();

addEventListener("keydown", (event) => {
  const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
  const pressesButton = event.code === "Space" && event.target instanceof HTMLButtonElement;
  if (!(event.code in ACTIONS) || isShortcut || pressesButton) return;
  event.preventDefault();
  held.add(event.code);
  if (!event.repeat) tapped.add(ACTIONS[event.code]);
});
addEventListener("keyup", (event) => held.delete(event.code));

// A page that loses the keyboard never hears of the key going up.
addEventListener("blur", () => held.clear());
document.addEventListener("visibilitychange", () => held.clear());

export function readPad() {
  const down = new Set([...tapped, ...[...held].map((code) => ACTIONS[code])]);
  const pad = {
    run: down.has("right") - down.has("left"),
    jump: tapped.has("jump"),
    fire: down.has("fire"),
  };
  tapped.clear();
  return pad;
}
