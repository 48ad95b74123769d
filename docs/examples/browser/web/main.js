// Loads the game, and runs its frames whether or not the page can be seen.

import { Stage } from "./art/stage.js";
import { showLink, showNotice, showScores } from "./hud.js";
import { readPad } from "./keys.js";

/** When the screen has asked for no frame for this many milliseconds, the worker takes over. */
const PATIENCE = 50;

const home = new URL(location.pathname, location.href);
/** Null before it has loaded, and after it has stopped. */
let game = null;

function stop(title, error) {
  game = null;
  showNotice({ kind: "failure", title, detail: error.message });
}

/** Plays one frame, and gives its scene. */
function step() {
  const { run, jump, fire } = readPad();
  const { scene, notice, invite } = JSON.parse(game.frame(run, jump, fire));
  showNotice(notice);
  showScores(scene.fighters);
  // A browser sends no fragment to the server, so the room key stays among the players.
  showLink(invite && `${home}#${invite}`);
  return scene;
}

function run(stage) {
  let lastDrawn = -Infinity;
  requestAnimationFrame(function draw(time) {
    if (!game) return;
    stage.draw(step(), time / 1000);
    lastDrawn = performance.now();
    requestAnimationFrame(draw);
  });
  new Worker("pulse.js").onmessage = () => {
    if (game && performance.now() - lastDrawn > PATIENCE) step();
  };
}

/** Session storage belongs to one tab and outlasts a reload, so each tab is one lasting player. */
function player(wasm) {
  try {
    return (sessionStorage.player = wasm.player_key(sessionStorage.player ?? ""));
  } catch {
    // The browser is set to keep no site data.
    return wasm.player_key("");
  }
}

async function load() {
  const wasm = await import("./pkg/ledges.js");
  const [ice] = await Promise.all([
    fetch("ice.json").then((reply) => reply.text()),
    wasm.default(),
  ]);
  const server = new URL("signal", home).href.replace(/^http/, "ws");
  game = new wasm.Game(server, location.hash.slice(1), player(wasm), ice);
  run(new Stage(JSON.parse(wasm.ledges())));
}

document.getElementById("retry").onclick = () => game?.retry() || location.reload();
document.getElementById("fresh").onclick = () => location.assign(home);
addEventListener("hashchange", () => location.reload());
addEventListener("error", (error) => stop("The game has stopped", error));
// Freeing the session says goodbye, so that the others need not wait for a timeout.
addEventListener("pagehide", () => {
  game?.free();
  game = null;
});
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
load().catch((error) => stop("The game could not be loaded", error));
