// A link lasts as long as its match, and one that is broken joins or says what is wrong.

import assert from "node:assert/strict";
import { test } from "node:test";

import { CORAL, HONEY, MINT, Player, party } from "./player.js";
import { stopwatch, until } from "./programs.js";

export function links(site) {
  const open = (t, url) => Player.open(t, site.browser, url);

  test("a link outlives an inviter that sleeps, reloads or closes", async (t) => {
    const [host, guest] = await party(t, site.url, site.browser, site.browser);
    const link = await host.link();
    await guest.scores();
    const card = await guest.own();

    await host.setState("frozen");
    const lap = stopwatch(t);
    const newcomer = await open(t, link);
    await newcomer.sees(MINT);
    lap("a newcomer is in while the host sleeps");
    await host.setState("active");
    await Promise.all([host, guest, newcomer].map((player) => player.seesPlayers(3)));
    await newcomer.page.close();

    for (const leave of ["reload", "close"]) {
      await host.page[leave]();
      const lap = stopwatch(t);
      const newcomer = await open(t, link);
      await newcomer.sees(MINT);
      lap(`a newcomer is in after the host's ${leave}`);
      await guest.page.reload();
      await guest.isBackAs(card);
      lap("then a guest is back from a reload");
      assert.equal(await guest.link(), link);
      await newcomer.page.close();
    }
  });

  test("a host that reloads is back with its score, or alone under the same link", async (t) => {
    const [host, guest] = await party(t, site.url, site.browser, site.browser);
    await host.scores();
    const [link, card, lap] = [await host.link(), await host.own(), stopwatch(t)];
    await host.page.reload();
    await host.isBackAs(card);
    lap("it is back");
    await Promise.all([host.seesPlayers(2), guest.seesPlayers(2)]);
    assert.equal((await guest.card(CORAL)).score, card.score);

    const loner = await Player.host(t, site.browser, site.url);
    const own = await loner.link();
    assert.notEqual(own, link);
    await Promise.all([host.page.close(), guest.page.close(), loner.page.reload()]);
    await loner.reads("Waiting for a friend");
    await (await open(t, own)).seesPlayers(2);
  });

  test("pages that all reload at once meet in one match again", async (t) => {
    const players = await party(t, site.url, site.browser, site.browser);
    await Promise.all(players.map(({ page }) => page.reload()));
    await Promise.all(players.map((player) => player.seesPlayers(2)));
  });

  test("two players that rejoin in the other order keep names, colours and health", async (t) => {
    const [host, first, second] = await party(t, site.url, ...Array(3).fill(site.browser));
    const link = await host.link();
    await first.rename("<i>1st</i>");
    await host.page.keyboard.press("Space");
    await until("the shot hits", async () => (await host.card(HONEY)).health === 3);
    await until("the name is shown", async () => (await host.card(MINT)).name === "<i>1st</i>");
    const cards = [await first.own(), await second.own()];

    for (const player of [first, second]) await player.page.goto("about:blank");
    await host.hears("<i>1st</i> has left");
    await host.seesPlayers(1);
    await second.page.goto(link);
    await second.isBackAs(cards[1]);
    await host.hears("Honey has joined");
    await first.page.goto(link);
    await first.isBackAs(cards[0]);
    await host.hears("<i>1st</i> has joined");
    assert.deepEqual([(await host.card(MINT)).health, (await host.card(HONEY)).health], [4, 3]);
    assert.equal(await host.page.$("main i"), null, "a name is never markup");
    await host.photograph("rejoined");
    await first.page.evaluate(() => localStorage.clear());
  });

  test("a mangled link joins, and one without a whole code offers a field for it", async (t) => {
    const prepare = () => {
      window.connections = [];
      window.RTCPeerConnection = class extends RTCPeerConnection {
        count = window.connections.push(this);
      };
    };
    const host = await Player.host(t, site.browser, site.url, { prepare });
    const link = await host.link();
    const code = new URL(link).hash.slice(1);
    const guest = await open(t, "about:blank");
    const follow = async (rest) => {
      await guest.page.goto("about:blank");
      await guest.page.goto(site.url + rest);
    };
    const spaced = code.toLowerCase().replaceAll("-", "%20");
    for (const rest of [
      `%23${code}`,
      `%20#${code}`,
      `#%20${spaced}`,
      `/#${code}`,
      `/%23${code}.`,
    ]) {
      await follow(rest);
      await guest.seesPlayers(2);
      assert.deepEqual([guest.page.url(), await guest.link()], [link, link], rest);
    }

    for (const [rest, title] of [
      [`#${code.slice(0, -3)}`, "The link is damaged"],
      ["no/such/page", "The link is damaged"],
      ["", "Ledges"],
    ]) {
      await follow(rest);
      await guest.reads(title);
      assert.deepEqual(await guest.buttons(), ["Join", "Start a new match"]);
    }
    await guest.photograph("start");
    await guest.enterCode(code.slice(1));
    await guest.reads("That code has a mistake");
    await guest.enterCode(code.toLowerCase());
    await guest.seesPlayers(2);

    const areOpen = () => window.connections.map((it) => it.signalingState !== "closed");
    assert.ok((await host.page.evaluate(areOpen)).length >= 6);
    await until("the host has closed the connections of all earlier visits", async () => {
      return (await host.page.evaluate(areOpen)).filter(Boolean).length === 1;
    });
  });

  test("a link to a sleeping host says that nobody is there, and joins when it wakes", async (t) => {
    const host = await Player.host(t, site.browser, site.url);
    const link = await host.link();
    await host.setState("frozen");
    const guest = await open(t, link);
    await guest.reads("Looking for the match");
    await guest.reads("Nobody is in this match");
    assert.deepEqual(await guest.buttons(), ["Join", "Start a new match"]);
    await guest.photograph("nobody");
    await host.setState("active");
    await guest.seesPlayers(2);
  });
}
