// Each way in which a start or a join can fail, and the words for it.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { test } from "node:test";

import { Player } from "./player.js";
import { Program, proxy, until, watch } from "./programs.js";

export function failures(site) {
  const open = (t, url) => Player.open(t, site.browser, url);

  test("a file that does not arrive is told in a sentence, with a button that works", async (t) => {
    const link = await (await Player.host(t, site.browser, site.url)).link();
    const front = await proxy(t, site.url);
    const guest = await open(t, "about:blank");
    const missing = () => null;
    const rebuilt = (wasm) =>
      Buffer.from(wasm.toString("latin1").replace(/ledges \d/, "ledges x"), "latin1");
    const unloaded = ["The game could not be loaded", "Reload"];
    for (const [path, edit, title, button] of [
      ["/main.js", missing, ...unloaded],
      ["/art/stage.js", () => "<html>", ...unloaded],
      ["/pulse.js", missing, ...unloaded],
      ["/pkg/ledges_bg.wasm", (wasm) => wasm.subarray(0, 9999), ...unloaded],
      ["/pkg/ledges_bg.wasm", rebuilt, "The match runs another version", "Reload"],
      ["/ice.json", missing, "The server cannot be reached", "Try again"],
      ["/ice.json", () => "<html>", "The site is not set up right", "Try again"],
      ["/ice.json", () => '{"stun":["?"],"turn":[]}', "The site is not set up right", "Try again"],
    ]) {
      front.edits[path] = edit;
      await guest.page.goto("about:blank");
      await guest.page.goto(front.url + new URL(link).hash);
      await guest.reads(title);
      assert.match(await guest.text("#detail"), /^[A-Z][a-zA-Z ,.]+\.$/);
      delete front.edits[path];
      const isReload = button === "Reload";
      await Promise.all([isReload && guest.page.waitForNavigation(), guest.press(button)]);
      await guest.seesPlayers(2);
    }
  });

  test("a copied tab can join as a second player, and one without WebRTC says so", async (t) => {
    const host = await Player.host(t, site.browser, site.url);
    const [link, key] = [await host.link(), await host.page.evaluate(() => sessionStorage.player)];
    const copy = await Player.open(t, site.browser, link, {
      prepare: `sessionStorage.player = "${key}"`,
    });
    await copy.reads("You are in this match in another tab");
    await copy.press("Join as a second player");
    await copy.seesPlayers(2);

    const prepare = () => delete window.RTCPeerConnection;
    const without = await Player.open(t, site.browser, link, { prepare });
    await without.reads("This browser has WebRTC turned off");
  });

  test("a full match takes the player who tries again after another has left", async (t) => {
    const host = await Player.host(t, site.browser, site.url);
    const link = await host.link();
    const leaver = await open(t, link);
    watch(t, link);
    watch(t, link);
    await host.seesPlayers(4);
    const guest = await open(t, link);
    await guest.reads("The match is full");
    await guest.photograph("full");
    await leaver.page.close();
    await host.seesPlayers(3);
    await guest.press("Try again");
    await guest.seesPlayers(4);
  });

  test("an unreachable server is told to a host and to a joiner, and ends no match", async (t) => {
    const front = await proxy(t, site.url);
    front.setSignalling("silent");
    const host = await open(t, front.url);
    await host.press("Start a new match");
    await host.reads("Reaching the server");
    front.setSignalling("down");
    await host.reads("The server cannot be reached");
    await host.photograph("unreachable");
    front.setSignalling("up");
    await host.press("Try again");
    const link = await host.link();
    const native = watch(t, link);
    await host.seesPlayers(2);

    front.setSignalling("down");
    await host.reads("The server has gone");
    const guest = await open(t, link);
    await guest.reads("The server cannot be reached");
    await host.page.keyboard.press("Space");
    await until("a shot still hits", () =>
      native.fighters.some(({ own, health }) => own && health === 3),
    );

    front.setSignalling("up");
    await host.reads(null);
    await guest.press("Try again");
    await guest.seesPlayers(3);
  });

  test("the server says why it cannot start", async (t) => {
    // This rustc answers as one does that lacks the target.
    const folder = mkdtempSync(`${tmpdir()}/ledges-`);
    t.after(() => rmSync(folder, { recursive: true }));
    writeFileSync(`${folder}/rustc`, `#!/bin/sh\necho ${folder}/missing\n`, { mode: 0o755 });
    for (const [args, env, words] of [
      [[], { PATH: folder }, /rustup target add wasm32-unknown-unknown/],
      [["--listen", "127.0.0.1:8080"], {}, /cannot use 127.0.0.1:8080; try another --listen/],
      [["--listen", "127.0.0.1:0", "--stun", "nonsense"], {}, /not a valid STUN server URL/],
    ]) {
      const server = new Program(args, { env });
      assert.equal(await server.status, 1);
      assert.match(server.errors, words);
    }
  });
}
