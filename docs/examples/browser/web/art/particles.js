// Sparks, dust and rings. Each page makes its own, and none of them touches the game.

import { glow, oval } from "./paint.js";

export class Particles {
  #live = [];

  /** Throws `count` specks out in all directions. */
  burst([x, y], colour, { count, speed, size, life, gravity = 700 }) {
    for (let i = 0; i < count; i++) {
      const [angle, pace] = [Math.random() * 2 * Math.PI, speed * (0.3 + Math.random() * 0.7)];
      const [vx, vy] = [Math.cos(angle) * pace, Math.sin(angle) * pace - speed * 0.3];
      this.#live.push({
        x,
        y,
        vx,
        vy,
        gravity,
        colour,
        size,
        age: 0,
        life: life * (0.6 + Math.random() * 0.4),
      });
    }
  }

  ring([x, y], colour, size, life) {
    this.#live.push({ x, y, colour, size, age: 0, life, ring: true });
  }

  draw(pen, dt) {
    this.#live = this.#live.filter((it) => (it.age += dt) < it.life);
    for (const it of this.#live) {
      const left = 1 - it.age / it.life;
      if (it.ring) {
        glow(pen, it.colour, it.x, it.y, it.size * 1.3, left * 0.8);
        Object.assign(pen, { strokeStyle: it.colour, lineWidth: (it.size / 10) * left });
        pen.beginPath();
        pen.arc(it.x, it.y, it.size * (1 - left ** 3), 0, 2 * Math.PI);
        pen.stroke();
      } else {
        it.vy += it.gravity * dt;
        oval(pen, it.colour, (it.x += it.vx * dt), (it.y += it.vy * dt), it.size * left);
      }
    }
  }
}

/** Petals on the wind. Where each one is follows from the time alone. */
export function drawPetals(pen, view, time) {
  for (let i = 1; i <= 26; i++) {
    const x = view.left + view.width - ((i * 173 + time * (16 + (i % 5) * 6)) % view.width);
    const y = view.top + ((i * i * 37 + time * (9 + (i % 4) * 4)) % view.height);
    const turn = Math.sin(time * 1.7 + i);
    oval(pen, "#ffc4d2aa", x, y + turn * 7, 2.3, 0.6 + Math.abs(turn));
  }
}
