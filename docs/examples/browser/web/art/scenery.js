// All that stands still. It is painted once for each size of the window.

import { box, fade, glow, oval, polygon, seeded } from "./paint.js";

/** `view` is the part of the world that the window shows, which is the stage and more. */
export function paintScenery(pen, view, ledges) {
  sky(pen, view);
  ridge(pen, view, { seed: 1, base: 372, height: 105, top: "#b65f92", mist: "#f59a8c" });
  ridge(pen, view, { seed: 5, base: 420, height: 95, top: "#7c4489", mist: "#d9788f" });
  ridge(pen, view, {
    seed: 8,
    base: 478,
    height: 70,
    top: "#4d3175",
    mist: "#a2598e",
    pines: true,
  });
  clouds(pen, view, 505, "#b8699a", "#6b4187");
  tree(pen, 785, ledges[0].top, 1);
  tree(pen, 168, ledges[0].top, -0.62);
  ledges.forEach((ledge, i) => island(pen, ledge, seeded(31 + 977 * i)));
  for (const { left, right, top } of ledges.slice(1)) {
    lantern(pen, left + 14, top + 14, 20);
    lantern(pen, right - 14, top + 14, 30);
  }
  clouds(pen, view, 556, "#6f4590", "#2a1d55");
}

function sky(pen, { left, top, width, height }) {
  pen.fillStyle = fade(pen, -30, 400, "#15123a", "#2f2263", "#69368a", "#c85a8c", "#ffa987");
  pen.fillRect(left, top, width, height);
  const random = seeded(7);
  for (let i = 0; i < (width * (230 - top)) / 1300; i++) {
    const [x, y] = [left + random() * width, top + random() * (230 - top)];
    pen.globalAlpha = Math.min(1, (230 - y) / 200) * (0.3 + 0.7 * random());
    oval(pen, "#fff", x, y, 0.4 + random() ** 4);
  }
  pen.globalAlpha = 1;
  glow(pen, "#ff8a5c", 480, 320, 400, 0.42);
  oval(pen, fade(pen, 190, 400, "#fff3cf", "#ffcf94", "#ff9384"), 480, 305, 118);
  for (let i = 0; i < width / 75; i++) {
    const [x, y, length] = [
      left - 80 + random() * width,
      120 + random() * 170,
      70 + random() * 150,
    ];
    pen.globalAlpha = 0.07 + (y - 120) / 1100;
    box(pen, "#ffb3ae", x, y, length, 7, 4);
    box(pen, "#ffb3ae", x + length * 0.3, y - 5, length * 0.45, 5, [4, 4, 0, 0]);
  }
  pen.globalAlpha = 1;
}

function ridge(pen, view, { seed, base, height, top, mist, pines }) {
  const peak = (x, wavelength) => 1 - Math.abs(Math.sin(x / wavelength + seed * wavelength));
  // The range dips in the middle, to leave the sun free.
  const valley = (x) => 0.3 + Math.min(1, Math.abs(x - 480) / 380);
  const crest = (x) =>
    base -
    height * valley(x) * (0.2 + 0.65 * peak(x, 97) + 0.22 * peak(x, 37) + 0.06 * peak(x, 11));
  const fill = fade(pen, base - height * 1.2, base + 35, top, top, mist);
  const [right, bottom] = [view.left + view.width, view.top + view.height];
  const outline = [
    [right, bottom],
    [view.left, bottom],
  ];
  const random = seeded(seed);
  for (let x = view.left; x < right + 3; x += 3) {
    const y = crest(x);
    outline.push([x, y]);
    if (!pines || random() > 0.3) continue;
    const tall = 9 + random() * 15;
    polygon(pen, fill, [
      [x - tall / 4, y + 5],
      [x, y - tall],
      [x + tall / 4, y + 5],
    ]);
  }
  polygon(pen, fill, outline);
}

function clouds(pen, view, y, light, dark) {
  const random = seeded(y);
  pen.fillStyle = fade(pen, y - 45, y + 50, light, dark);
  pen.beginPath();
  pen.rect(view.left, y, view.width, view.height);
  for (let x = view.left; x < view.left + view.width + 40; x += 22 + random() * 30) {
    const radius = 16 + random() * 22;
    pen.moveTo(x, y);
    pen.ellipse(x, y + 6, radius * 1.5, radius, 0, 0, 2 * Math.PI);
  }
  pen.fill();
}

function island(pen, { left, right, top, bottom }, random) {
  const [width, thickness] = [right - left, bottom - top];
  const facets = Math.round(width / 30);
  const underside = Array.from({ length: facets + 1 }, (_, i) => {
    const belly = Math.sin((Math.PI * i) / facets) ** 0.8 || 0;
    const inset = i === 0 ? 5 : i === facets ? -5 : (random() - 0.5) * 12;
    const depth = belly * (6 + width * 0.075) * (0.55 + 0.6 * random());
    return [left + (width * i) / facets + inset, bottom - 3 + depth];
  });
  const rock = fade(pen, top, bottom + width * 0.1, "#40305f", "#2a1f4b", "#1c153a");
  polygon(pen, rock, [[right, top + 2], [left, top + 2], ...underside]);
  underside.slice(1).forEach(([x, y], i) => {
    const [fromX, fromY] = underside[i];
    const apex = [fromX + (x - fromX) * random(), top + thickness * (0.3 + 0.5 * random())];
    polygon(pen, i % 2 ? "#ffb0c012" : "#0a06202e", [[fromX, fromY], apex, [x, y]]);
  });

  for (let x = left + 24; x < right - 24; x += 14 + random() * 46) {
    const length = thickness * (0.7 + random() * 1.1);
    box(pen, "#27605f", x, top, 1.2, length, 1);
    for (let y = 12; y < length; y += 5)
      oval(pen, "#2f7a6c", x + (y % 2 ? 2.4 : -1.2), top + y, 2, 1.3);
  }
  for (let x = left + 4; x < right - 2; x += 7)
    oval(pen, "#2f7a6c", x, top + 6, 6, 3 + random() * 5);
  box(
    pen,
    fade(pen, top, top + 7, "#c9e89a", "#5fb582", "#3c9073"),
    left - 3,
    top,
    width + 6,
    7,
    3.5,
  );
  for (let x = left + 3; x < right - 5; x += 2 + random() * 12) {
    const [tall, lean] = [3 + random() * 5, random() * 6 - 2];
    polygon(pen, "#9ed68f", [
      [x, top + 1],
      [x + lean, top - tall],
      [x + 2.2, top + 1],
    ]);
    if (random() < 0.1) oval(pen, "#ffe3f0", x + lean, top - tall, 1.6);
  }
}

/** A tree in blossom. A negative `size` mirrors it. */
function tree(pen, x, y, size) {
  const random = seeded(12);
  const tips = [];
  const branch = (fromX, fromY, angle, length, width) => {
    const [toX, toY] = [fromX + Math.sin(angle) * length, fromY - Math.cos(angle) * length];
    pen.lineWidth = width;
    pen.beginPath();
    pen.moveTo(fromX, fromY);
    pen.quadraticCurveTo(fromX, (fromY + toY) / 2, toX, toY);
    pen.stroke();
    if (width < 4) tips.push([toX, toY]);
    if (width < 2) return;
    for (const side of [-1, 1]) {
      branch(toX, toY, angle + side * (0.3 + random() * 0.4), length * 0.68, width * 0.62);
    }
  };
  pen.save();
  pen.translate(x, y);
  pen.scale(size, Math.abs(size));
  Object.assign(pen, { strokeStyle: "#2a1c48", lineCap: "round" });
  branch(0, 0, 0.3, 62, 11);
  ["#a8467f", "#e2709c", "#ffa9bd"].forEach((petals, layer) => {
    for (const [tipX, tipY] of [...tips, ...tips, ...tips]) {
      const [dx, dy] = [(random() - 0.5) * 26 - layer * 2, (random() - 0.5) * 18 - layer * 4];
      oval(pen, petals, tipX + dx, tipY + dy, (9 - layer * 2.6) * (0.5 + random() * 0.6));
    }
  });
  pen.restore();
}

function lantern(pen, x, y, cord) {
  box(pen, "#241a42", x - 0.5, y, 1, cord, 0);
  glow(pen, "#ff9c4a", x, y + cord + 7, 34, 0.55);
  box(pen, fade(pen, y + cord, y + cord + 14, "#fff3c4", "#ffab5c"), x - 5, y + cord, 10, 14, 5);
  for (const cap of [-1, 13]) box(pen, "#241a42", x - 3, y + cord + cap, 6, 2, 1);
}
