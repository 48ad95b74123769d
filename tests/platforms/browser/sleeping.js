// A page that is hidden or frozen in the middle of a match.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { CORAL, MINT, Player, party } from "./player.js";
import { stopwatch, until, watch } from "./programs.js";

/** Longer than the session's timeout. */
const LONG = 12_000;

export function sleeping(site) {
  /** A page that hosts and has scored, and a native peer. */
  async function scoringHost(t) {
    const host = await Player.host(t, site.browser, site.url, { type: "tab" });
    const native = watch(t, await host.link());
    await until("the native peer lands", () => native.fighter(MINT)?.grounded);
    await host.hold(" ", "the host scores", () => native.fighter(CORAL).score > 0);
    return { host, native };
  }

  test("a hidden page stays in the match, and lets go of its keys", async (t) => {
    const { host, native } = await scoringHost(t);
    const sockets = () => host.signals.filter((signal) => signal.startsWith("ws:")).length;
    const opened = sockets();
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
    assert.equal(sockets(), opened, "it has not had to reconnect");
    t.diagnostic(`in ${LONG} ms: ${JSON.stringify(await host.page.evaluate(() => window.counts))}`);

    const guest = await Player.open(t, site.browser, await host.link());
    await guest.seesPlayers(3);
  });

  test("a frozen page goes on after a short freeze, and reconnects after a long one", async (t) => {
    const { host, native } = await scoringHost(t);
    const [link, { score }] = [await host.link(), native.fighter(CORAL)];
    const isBack = () => native.fighter(CORAL)?.away === false;

    await host.setState("frozen");
    await until("it is shown as away", () => native.fighter(CORAL).away);
    await host.setState("active");
    await until("it is back", isBack);

    await host.setState("frozen");
    await until("it is dropped", () => native.fighters.length === 1);
    await host.setState("active");
    const lap = stopwatch(t);
    await until("it has rejoined", isBack);
    lap("it is back");
    await host.seesPlayers(2);
    assert.equal(await host.link(), link);
    assert.deepEqual([native.fighter(CORAL).score, (await host.card(CORAL)).score], [score, score]);
  });

  test("a match whose pages all sleep for 9 s goes on", async (t) => {
    const [host, guest] = await party(t, site.url, site.browser, site.browser);
    await guest.scores();
    const cards = [await host.own(), await guest.own()];
    await Promise.all([host.setState("frozen"), guest.setState("frozen")]);
    await sleep(9000);
    await host.setState("active");
    await host.reads("Reconnecting");
    const lap = stopwatch(t);
    await guest.setState("active");
    await Promise.all([host.reads(null), guest.reads(null)]);
    lap("they are together");
    await Promise.all([host.isBackAs(cards[0]), guest.isBackAs(cards[1])]);
    await guest.scores();
    assert.equal((await host.card(MINT)).score, 2);
  });
}
