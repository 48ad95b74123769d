// Loads the game, and runs its frames whether or not the page can be seen.

import { Stage } from "./art/stage.js";
import { showNotice, showScene } from "./hud.js";
import { Lobby } from "./lobby.js";
import { readPad } from "./pad.js";
import init, { ledges } from "./pkg/ledges.js";

/** When the screen has asked for no frame for this many milliseconds, the worker takes over. */
const PATIENCE = 50;
const EMPTY = { fighters: [], shots: [], effects: [] };

const lobby = new Lobby();

/** Plays one frame, and gives its scene. */
function step() {
  const { run, jump, fire } = readPad();
  const view = lobby.game && JSON.parse(lobby.game.frame(run, jump, fire));
  if (view) {
    showNotice(view.notice);
    if (view.scene.fighters.length) lobby.noteHosting(view.hosting);
  }
  const scene = view?.scene ?? EMPTY;
  showScene(scene);
  return scene;
}

function stop() {
  // After a panic, the wasm cannot even be asked to free the game.
  lobby.game = null;
  const detail = "Reload to get back into the match.";
  showNotice({ kind: "reload", title: "The game has stopped", detail });
}

function startWorker() {
  const worker = new Worker("pulse.js");
  return new Promise((resolve, reject) => {
    worker.onmessage = () => resolve(worker);
    worker.onerror = () => reject(new Error("pulse.js could not be started"));
  });
}

export async function load() {
  const [worker] = await Promise.all([startWorker(), init()]);
  const stage = new Stage(JSON.parse(ledges()));
  let lastDrawn = -Infinity;
  requestAnimationFrame(function draw(time) {
    stage.draw(step(), time / 1000);
    lastDrawn = performance.now();
    requestAnimationFrame(draw);
  });
  worker.onmessage = () => {
    if (performance.now() - lastDrawn > PATIENCE) step();
  };
  for (const event of ["error", "unhandledrejection"]) addEventListener(event, stop);
  lobby.open();
}
