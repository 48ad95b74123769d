// A match that goes well.

import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { launchFirefox } from "./browsers.js";
import { CORAL, HONEY, MINT, Player } from "./player.js";
import { Program, until, watch } from "./programs.js";

export function match(site) {
  test("the wasm is under 1 MB gzipped", async (t) => {
    const wasm = await (await fetch(`${site.url}pkg/ledges_bg.wasm`)).arrayBuffer();
    const gzipped = gzipSync(wasm).length;
    t.diagnostic(`${wasm.byteLength} bytes, and ${gzipped} gzipped`);
    assert.ok(WebAssembly.validate(wasm) && gzipped < 1_000_000);
  });

  test("Chromium, Firefox and a native peer play one match", async (t) => {
    const host = await Player.host(t, site.browser, site.url);
    await host.photograph("waiting");
    assert.equal(await host.text("#reach"), "This link works only on this machine.");
    assert.match(await host.text("footer"), /First to 5 knockouts wins/);
    await site.browser
      .defaultBrowserContext()
      .overridePermissions(site.url, ["clipboard-read", "clipboard-sanitized-write"]);
    await host.page.click("#copy");
    const link = await until("the link is copied", () =>
      host.page.evaluate(() => navigator.clipboard.readText()),
    );
    assert.match(link, /^http:\/\/127\.0\.0\.1:8080\/#\w{4}-\w{4}-\w{4}$/);

    const firefox = await launchFirefox();
    t.after(() => firefox.close());
    const guest = await Player.open(t, firefox, link);
    await guest.seesPlayers(2);
    const native = watch(t, link);
    await Promise.all([
      host.seesPlayers(3),
      guest.seesPlayers(3),
      until("it lands", () => native.fighter(HONEY)?.grounded),
    ]);
    assert.deepEqual([await host.notice(), await guest.notice()], [null, null]);

    // The host runs right, until the native peer's fighter is in its way.
    const places = async () => [
      await host.drawnAt(CORAL),
      await guest.drawnAt(CORAL),
      native.fighter(CORAL).at[0],
    ];
    const [[start], [obstacle]] = [native.fighter(CORAL).at, native.fighter(HONEY).at];
    const allAt = async (x) => (await places()).every((place) => Math.abs(place - x) < 12);
    await until("all three draw the host at its start", () => allAt(start));
    assert.ok(obstacle - start > 100);
    await host.hold("KeyD", "all three draw the host against the obstacle", () =>
      allAt(obstacle - 34),
    );

    const healths = async () => [
      (await host.card(HONEY)).health,
      (await guest.card(HONEY)).health,
      native.fighter(HONEY).health,
    ];
    assert.deepEqual(await healths(), [4, 4, 4]);
    await host.page.keyboard.press("Space");
    await until("all three show the hit", async () =>
      (await healths()).every((health) => health === 3),
    );

    // The guest starts out facing the other two.
    const scores = async () => [
      (await host.card(MINT)).score,
      (await guest.card(MINT)).score,
      native.fighter(MINT).score,
    ];
    await guest.hold(" ", "all three count a knockout", async () =>
      (await scores()).every((score) => score > 0),
    );
    await guest.photograph("match");

    const elsewhere = [...host.requests, ...guest.requests].filter(
      (url) => !url.startsWith(site.url),
    );
    assert.deepEqual(elsewhere, []);
    const told = host.signals.join();
    assert.ok(told.includes(".local"), "the browser hides its address by mDNS");
    const code = new URL(link).hash.slice(1);
    assert.ok(!told.toUpperCase().replaceAll("-", "").includes(code.replaceAll("-", "")));

    // The match outlives its host, and the link still lets a bot in.
    await host.page.close();
    await guest.seesPlayers(2);
    const bot = new Program(["bot", link]);
    t.after(() => bot.stop());
    await guest.seesPlayers(3);
    await guest.hears("has won the round");
  });

  test("the canvas has a pixel for each of the screen's, in a window of any shape", async (t) => {
    const host = await Player.host(t, site.browser, site.url);
    for (const [width, height, deviceScaleFactor] of [
      [1000, 400, 2],
      [420, 700, 1.5],
    ]) {
      await host.page.setViewport({ width, height, deviceScaleFactor });
      const sizes = () =>
        host.page.$$eval("canvas", (all) => all.map((it) => `${it.width}×${it.height}`));
      const wanted = `${width * deviceScaleFactor}×${height * deviceScaleFactor}`;
      await until(`both are ${wanted}`, async () =>
        (await sizes()).every((size) => size === wanted),
      );
      await until("the fighter is in view", () => host.drawnAt(CORAL));
      await host.photograph(`window-${width}`);
    }
  });
}
