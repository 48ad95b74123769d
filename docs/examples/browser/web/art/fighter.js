// A fighter's figure, with the motion that is only for show: its tail, its stride and its squash.

import { OUTLINE, TEAMS, box, glow, oval, polygon } from "./paint.js";

/** From a fighter's centre to its soles, which is half of `arena::SIZE`. */
export const FEET = 22;
const TAIL_LINKS = 7;
const LINK_LENGTH = 5;

export class Figure {
  /** Each of these is set to 1 by an event, and fades. */
  flash = 0;
  recoil = 0;
  squash = 0;
  #stride = 0;
  #tail = [];

  draw(pen, fighter, time, dt) {
    const {
      at: [x, y],
      velocity: [vx, vy],
      facing,
      grounded,
    } = fighter;
    const team = TEAMS[fighter.colour];
    for (const pulse of ["flash", "recoil", "squash"]) this[pulse] *= Math.exp(-11 * dt);
    this.#stride += (vx * facing * dt) / 13;
    const pace = grounded ? Math.min(1, Math.abs(vx) / 200) : 0;
    const stretch = 1 + Math.min(0.14, Math.abs(vy) / 4500) - 0.28 * this.squash;
    const bob =
      Math.sin(time * 3 + fighter.colour) * 0.6 - Math.abs(Math.sin(this.#stride)) * 2 * pace;

    pen.save();
    pen.globalAlpha = fighter.away ? 0.4 : 1;
    this.#drawTail(pen, team, [x - facing * 12, y + 8 + bob], facing, time, dt);
    pen.translate(x, y + FEET);
    pen.scale(facing / stretch, stretch);
    for (const side of [-1, 1]) {
      const lift = grounded ? Math.max(0, side * Math.cos(this.#stride)) * 4 * pace : 1 + side;
      box(
        pen,
        OUTLINE,
        side * (7 - 4 * pace) + side * Math.sin(this.#stride) * 8 * pace - 6,
        -7 - lift,
        13,
        7,
        [5, 5, 2, 2],
      );
    }
    pen.rotate((vx * facing) / 2600 - 0.08 * this.recoil);
    pen.translate(0, bob);
    this.#drawBody(pen, team, fighter.away || (time + fighter.colour * 0.9) % 3.7 < 0.12);
    pen.restore();

    if (fighter.own) {
      const tip = y - 37 + Math.sin(time * 4) * 1.5;
      polygon(pen, OUTLINE, [
        [x - 8, tip - 8.5],
        [x + 8, tip - 8.5],
        [x, tip + 2.5],
      ]);
      polygon(pen, "#fff", [
        [x - 5, tip - 7],
        [x + 5, tip - 7],
        [x, tip],
      ]);
    }
  }

  /** Draws it facing right, with its soles at the origin. */
  #drawBody(pen, team, eyesShut) {
    const hurt = this.flash > 0.3;
    for (const ear of [-10, 5]) {
      polygon(pen, OUTLINE, [
        [ear - 6, -39],
        [ear - 2, -53],
        [ear + 9, -42],
      ]);
      polygon(pen, team.shade, [
        [ear - 3.5, -40],
        [ear - 1, -49],
        [ear + 6, -42],
      ]);
    }
    box(pen, OUTLINE, -18, -45, 36, 41, 13);
    box(pen, hurt ? "#fff" : team.shade, -16, -43, 32, 37, 11);
    box(pen, hurt ? "#fff" : team.body, -14, -43, 30, 33, 11);
    box(pen, team.light, -8, -41, 13, 2.4, 2);
    box(pen, OUTLINE, -7, -36, 22, 13, 6.5);
    const eye = eyesShut || hurt ? 1.4 : 6.5;
    for (const x of [0, 8]) box(pen, "#fff", x, -29.5 - eye / 2, 3.4, eye, 1.7);
    box(pen, "#fff4ea", -17, -21, 33, 4.5, 2);

    pen.translate(-5 * this.recoil, 0);
    box(pen, OUTLINE, 5, -22.5, 23, 11, 4);
    box(pen, "#8f87b8", 7, -20.5, 16, 7, 2.5);
    box(pen, "#d9d4f2", 8, -20.5, 14, 2.2, 1);
    box(pen, team.light, 23.5, -20, 2.6, 6, 1);
    oval(pen, OUTLINE, 7, -14, 5.6);
    oval(pen, team.body, 7, -14, 3.8);
    glow(pen, team.body, 27, -17, 10 + 26 * this.recoil, 0.4 + 0.6 * this.recoil);
  }

  /** Each link drifts with the wind, and is pulled along by the one before it. */
  #drawTail(pen, team, neck, facing, time, dt) {
    const links = this.#tail;
    links[0] = neck;
    pen.lineCap = "round";
    for (let i = 1; i < TAIL_LINKS; i++) {
      const [[fromX, fromY], [x, y]] = [links[i - 1], links[i] ?? neck];
      const flutter = 45 + Math.sin(time * 8 - i * 0.9) * 75;
      const angle = Math.atan2(y + flutter * dt - fromY, x - facing * 110 * dt - fromX);
      links[i] = [fromX + Math.cos(angle) * LINK_LENGTH, fromY + Math.sin(angle) * LINK_LENGTH];
      pen.strokeStyle = i === TAIL_LINKS - 1 ? team.shade : "#fff4ea";
      pen.lineWidth = 6 - i * 0.4;
      pen.beginPath();
      pen.moveTo(fromX, fromY);
      pen.lineTo(...links[i]);
      pen.stroke();
    }
  }
}
