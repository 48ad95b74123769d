// A page that is hidden, frozen or reloaded in the middle of a match.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { CORAL, MINT, Player } from "./player.js";
import { until, watch } from "./programs.js";

/** Longer than the session's timeout. */
const LONG = 12_000;

const setState = (player, state) => player.devtools.send("Page.setWebLifecycleState", { state });

export function sleeping(site) {
  /** A page that hosts and has scored, and a native peer. */
  async function scoringHost(t) {
    const host = await Player.open(t, site.browser, site.url, { type: "tab" });
    const native = watch(t, await host.link());
    await until("the native peer lands", () => native.fighter(MINT)?.grounded);
    await host.hold("Space", "the host scores", () => native.fighter(CORAL).score > 0);
    return { host, native };
  }

  test("a hidden page stays in the match, and lets go of its keys", async (t) => {
    const { host, native } = await scoringHost(t);
    await host.page.keyboard.down("Space");
    const cover = await site.browser.newPage();
    t.after(() => cover.close());
    await until("the page is hidden", () => host.page.evaluate(() => document.hidden));
    await host.page.evaluate(() => {
      const counts = (window.counts = { frames: 0, timers: 0, "worker's timers": 0 });
      requestAnimationFrame(function count() {
        counts.frames++;
        requestAnimationFrame(count);
      });
      setInterval(() => counts.timers++, 16);
      new Worker("pulse.js").onmessage = () => counts["worker's timers"]++;
    });

    // The last shots land, and their victim gets up.
    await sleep(4000);
    const before = native.fighters.map(({ score, health }) => ({ score, health }));
    await sleep(LONG - 4000);
    assert.deepEqual(
      native.fighters.map(({ score, health }) => ({ score, health })),
      before,
    );
    await until("the page is heard", () => native.fighter(CORAL)?.away === false);
    assert.equal(
      host.signals.filter((signal) => signal.startsWith("ws:")).length,
      1,
      "it has not had to rejoin",
    );
    t.diagnostic(`in ${LONG} ms: ${JSON.stringify(await host.page.evaluate(() => window.counts))}`);

    const guest = await Player.open(t, site.browser, await host.link());
    await guest.seesPlayers(3);
  });

  test("a frozen page goes on after a short freeze, and rejoins after a long one", async (t) => {
    const { host, native } = await scoringHost(t);
    const [link, { score }] = [await host.link(), native.fighter(CORAL)];
    const isBack = () => native.fighter(CORAL)?.away === false;

    await setState(host, "frozen");
    await until("it is shown as away", () => native.fighter(CORAL).away);
    await setState(host, "active");
    await until("it is back", isBack);
    assert.equal(await host.link(), link, "it is the same peer");

    await setState(host, "frozen");
    await until("it is dropped", () => native.fighters.length === 1);
    await setState(host, "active");
    const woken = Date.now();
    await until("it has rejoined", isBack);
    t.diagnostic(`it is back ${Date.now() - woken} ms after waking`);
    await host.seesPlayers(2);
    assert.notEqual(await host.link(), link, "it is a new peer");
    assert.deepEqual([native.fighter(CORAL).score, (await host.card(CORAL)).score], [score, score]);
  });

  test("a guest that reloads has its score", async (t) => {
    const host = await Player.open(t, site.browser, site.url);
    const guest = await Player.open(t, site.browser, await host.link());
    await Promise.all([host.seesPlayers(2), guest.seesPlayers(2)]);
    await guest.hold("Space", "the guest scores", async () => (await host.card(MINT)).score > 0);
    const reloaded = Date.now();
    await guest.page.reload();
    await until("it is back with its score", async () => {
      const card = await guest.card(MINT);
      return card?.note === "you" && card.score > 0;
    });
    t.diagnostic(`it is back ${Date.now() - reloaded} ms after the reload`);
  });
}
