// The palette, and the few strokes that all the art is made of.

/** One for each player, in the order of `scoreboard::COLOURS`. */
export const TEAMS = [
  { body: "#ff6b5e", shade: "#c93f55", light: "#ffc2ad" },
  { body: "#3fe0b5", shade: "#1a9c98", light: "#c4ffe9" },
  { body: "#ffc93f", shade: "#d9862b", light: "#fff2bd" },
  { body: "#62b4ff", shade: "#4470dd", light: "#d2ecff" },
];
export const OUTLINE = "#1a1433";

/** Numbers from 0 to 1 that are the same on every screen, so all players see one landscape. */
export function seeded(seed) {
  return () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

export function box(pen, fill, x, y, width, height, radius) {
  pen.fillStyle = fill;
  pen.beginPath();
  pen.roundRect(x, y, width, height, radius);
  pen.fill();
}

export function oval(pen, fill, x, y, radiusX, radiusY = radiusX) {
  pen.fillStyle = fill;
  pen.beginPath();
  pen.ellipse(x, y, radiusX, radiusY, 0, 0, 2 * Math.PI);
  pen.fill();
}

export function polygon(pen, fill, points) {
  pen.fillStyle = fill;
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  pen.fill();
}

/** A vertical gradient through evenly spaced colours. */
export function fade(pen, top, bottom, ...colours) {
  const gradient = pen.createLinearGradient(0, top, 0, bottom);
  colours.forEach((colour, i) => gradient.addColorStop(i / (colours.length - 1), colour));
  return gradient;
}

/** A soft light in a `#rrggbb` colour. It is much cheaper than `shadowBlur`. */
export function glow(pen, colour, x, y, radius, strength) {
  const gradient = pen.createRadialGradient(x, y, 0, x, y, radius);
  gradient.addColorStop(0, colour);
  gradient.addColorStop(0.35, `${colour}55`);
  gradient.addColorStop(1, `${colour}00`);
  pen.save();
  pen.globalAlpha *= strength;
  pen.globalCompositeOperation = "lighter";
  oval(pen, gradient, x, y, radius);
  pen.restore();
}
