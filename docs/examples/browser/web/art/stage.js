// Fits the stage to the window, and draws each frame's scene on it.

import { FEET, Figure } from "./fighter.js";
import { TEAMS, box, glow, oval, polygon } from "./paint.js";
import { Particles, drawPetals } from "./particles.js";
import { paintScenery } from "./scenery.js";

const [WIDTH, HEIGHT] = [960, 540];
/** A narrow window shows only this much of the width: the island, and room to fall beside it. */
const NARROWEST = 800;

export class Stage {
  #scenery = document.getElementById("scenery").getContext("2d", { alpha: false });
  #pen = document.getElementById("stage").getContext("2d");
  #figures = TEAMS.map(() => new Figure());
  #particles = new Particles();
  /** The fighters of the last frame, by colour. */
  #before = new Map();
  #ledges;
  #view;
  #time = 0;

  constructor(ledges) {
    this.#ledges = ledges;
  }

  draw({ fighters, shots, effects }, time) {
    // After a gap, the animations go on from where they were.
    const dt = Math.min(time - this.#time, 0.05);
    this.#time = time;
    const [pen, view] = [this.#pen, this.#fit()];
    pen.clearRect(view.left, view.top, view.width, view.height);
    drawPetals(pen, view, time);
    for (const effect of effects) this.#play(effect);
    const standing = fighters.filter(({ health }) => health > 0);
    for (const fighter of standing) {
      this.#react(fighter, this.#before.get(fighter.colour));
      this.#drawShadow(fighter);
      this.#figures[fighter.colour].draw(pen, fighter, time, dt);
    }
    this.#before = new Map(standing.map((fighter) => [fighter.colour, fighter]));
    for (const shot of shots) this.#drawShot(shot);
    this.#particles.draw(pen, dt);
  }

  /** Gives both canvases one pixel for each of the screen's, and centres the stage on them. */
  #fit() {
    const [across, down] = [innerWidth, innerHeight].map(
      (css) => Math.round(css * devicePixelRatio) || 1,
    );
    const { canvas } = this.#pen;
    if (this.#view && canvas.width === across && canvas.height === down) return this.#view;
    const scale = Math.min(across / NARROWEST, down / HEIGHT);
    const [width, height] = [across / scale, down / scale];
    const view = { left: (WIDTH - width) / 2, top: (HEIGHT - height) / 2, width, height };
    for (const pen of [this.#scenery, this.#pen]) {
      Object.assign(pen.canvas, { width: across, height: down });
      pen.setTransform(scale, 0, 0, scale, -view.left * scale, -view.top * scale);
    }
    paintScenery(this.#scenery, view, this.#ledges);
    return (this.#view = view);
  }

  #play({ kind, colour, at }) {
    const [{ light, shade }, figure, particles] = [
      TEAMS[colour],
      this.#figures[colour],
      this.#particles,
    ];
    if (kind === "fire") {
      figure.recoil = 1;
    } else if (kind === "spark") {
      particles.ring(at, light, 18, 0.22);
      particles.burst(at, light, { count: 9, speed: 260, size: 2.6, life: 0.35 });
    } else if (kind === "hit") {
      figure.flash = 1;
      particles.burst(at, shade, { count: 8, speed: 220, size: 3.6, life: 0.5 });
    } else if (kind === "knockout") {
      // A fall ends out of sight, so its burst is brought up to the edge of the stage.
      const seen = [at[0], Math.min(at[1], HEIGHT - 10)];
      particles.ring(seen, light, 90, 0.55);
      particles.burst(seen, shade, { count: 26, speed: 430, size: 6.5, life: 1 });
      particles.burst(seen, light, { count: 22, speed: 560, size: 3, life: 0.7 });
    }
  }

  /** Shows what has changed since the last frame: an entrance, a landing or a jump. */
  #react({ colour, at, grounded, velocity }, before) {
    if (!before) return this.#particles.ring(at, TEAMS[colour].light, 46, 0.45);
    const [landed, jumped] = [
      grounded && !before.grounded,
      velocity[1] < -500 && before.velocity[1] >= -500,
    ];
    if (landed) this.#figures[colour].squash = 1;
    if (landed || jumped) {
      const dust = { count: 7, speed: 75, size: 4.5, life: 0.4, gravity: 0 };
      this.#particles.burst([at[0], at[1] + FEET], "#ffe9df99", dust);
    }
  }

  #drawShadow({ at: [x, y] }) {
    const under = this.#ledges.filter(({ left, right, top }) => x > left && x < right && top > y);
    const ground = Math.min(...under.map(({ top }) => top));
    const size = 1 - (ground - y - FEET) / 220;
    if (size > 0) oval(this.#pen, "#14203f66", x, ground + 2, 18 * size, 3 * size);
  }

  #drawShot({ colour, at: [x, y], origin }) {
    const [pen, { body, light }] = [this.#pen, TEAMS[colour]];
    const tail = x - Math.max(-70, Math.min(70, x - origin[0]));
    polygon(pen, `${body}aa`, [
      [x, y - 4.5],
      [tail, y],
      [x, y + 4.5],
    ]);
    glow(pen, body, x, y, 28, 0.8);
    box(pen, light, x - 9, y - 4, 18, 8, 4);
    box(pen, "#fff", x - 6, y - 2, 12, 4, 2);
  }
}
