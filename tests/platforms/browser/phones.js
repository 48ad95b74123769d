// The page on a phone, upright and on its side.

import assert from "node:assert/strict";
import { test } from "node:test";

import { MINT, Player } from "./player.js";
import { until, watch } from "./programs.js";

const SCREENS = [
  [320, 568],
  [568, 320],
  [390, 844],
  [844, 390],
];
const screen = ([width, height]) => ({
  width,
  height,
  deviceScaleFactor: 2,
  isMobile: true,
  hasTouch: true,
});

/** Runs in the page. It lists what is too small to read or press, off the screen, or covered. */
function faults() {
  const shown = (selector) =>
    [...document.querySelectorAll(selector)].filter(
      (it) => it.checkVisibility() && it.id !== "link",
    );
  const name = (it) => it.id || it.className || it.textContent;
  const hasText = (it) => [...it.childNodes].some((child) => child.data?.trim());
  const parts = shown("#scores li, #invite, #notice, footer, .pad b");
  const overlap = (a, b) =>
    a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;
  const box = (it) => it.getBoundingClientRect();
  return [
    ...shown("main *")
      .filter((it) => hasText(it) && parseFloat(getComputedStyle(it).fontSize) < 12)
      .map((it) => `${name(it)} has small text`),
    ...shown(".pad b, button, input")
      .filter((it) => Math.min(box(it).width, box(it).height) < 36)
      .map((it) => `${name(it)} is hard to press`),
    ...shown(".panel, .pad b, button, input")
      .filter((it) => {
        const { left, top, right, bottom } = box(it);
        return Math.min(left, top, innerWidth - right, innerHeight - bottom) < 0;
      })
      .map((it) => `${name(it)} is off the screen`),
    ...parts.flatMap((a, i) =>
      parts
        .filter((b, j) => i < j && overlap(box(a), box(b)))
        .map((b) => `${name(a)} covers ${name(b)}`),
    ),
  ];
}

async function checkLayout(phone, name) {
  for (const size of SCREENS) {
    await phone.page.setViewport(screen(size));
    await phone.photograph(`phone-${name}-${size.join("x")}`);
    assert.deepEqual(await phone.page.evaluate(faults), [], `${name} at ${size.join("×")}`);
  }
}

export function phones(site) {
  const viewport = screen(SCREENS[0]);

  test("a phone can read every screen, upright and on its side", async (t) => {
    const phone = await Player.open(t, site.browser, site.url, { viewport });
    await phone.reads("Ledges");
    await checkLayout(phone, "start");
    await phone.page.tap("#fresh");
    await phone.reads("Waiting for a friend");
    await checkLayout(phone, "waiting");
    for (let bots = 0; bots < 3; bots++) watch(t, await phone.link());
    await phone.seesPlayers(4);
    await phone.rename("Wwwwwwwwwwww");
    await checkLayout(phone, "match");
    await phone.page.evaluate(() => localStorage.clear());
  });

  test("a phone runs, jumps and shoots with three fingers at once", async (t) => {
    const host = await Player.host(t, site.browser, site.url);
    const phone = await Player.open(t, site.browser, await host.link(), { viewport });
    await phone.seesPlayers(2);
    const native = watch(t, await host.link());
    await until("it has landed", () => native.fighter(MINT)?.grounded);
    const middleOf = (action) =>
      phone.page.$eval(`[data-action=${action}]`, (control) => {
        const { x, y, width, height } = control.getBoundingClientRect();
        return [x + width / 2, y + height / 2];
      });
    const [left, right, fire, jump] = await Promise.all(
      ["left", "right", "fire", "jump"].map(middleOf),
    );
    const touch = (at) => phone.page.touchscreen.touchStart(...at);
    const velocity = () => native.fighter(MINT).velocity;

    const [trigger, thumb, third] = [await touch(fire), await touch(left), await touch(jump)];
    await until("it rises, runs and shoots", () => {
      const [across, down] = velocity();
      return across < -100 && down < 0 && native.shots.some(({ colour }) => colour === MINT);
    });
    await Promise.all([third.end(), thumb.move(...right)]);
    await until("the finger that has slid turns it", () => velocity()[0] > 100);
    await Promise.all([thumb.end(), trigger.end()]);
    await until("it stops", () => Math.abs(velocity()[0]) < 1 && native.shots.length === 0);
  });
}
