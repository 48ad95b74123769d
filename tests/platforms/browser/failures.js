// Each way in which a start or a join can fail, and the words for it.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { Player } from "./player.js";
import { Program, proxy, until, watch } from "./programs.js";

const BASE32 = "abcdefghijklmnopqrstuvwxyz234567";

/** An invite ends in its room key and a CRC-32. This changes the key, and mends the checksum. */
function withAnotherKey(link) {
  const [page, digits] = link.split("#jostle-");
  const bits = (numbers, width) =>
    numbers.map((number) => number.toString(2).padStart(width, "0")).join("");
  const bytes = bits(
    [...digits].map((digit) => BASE32.indexOf(digit)),
    5,
  ).match(/.{8}/g);
  const body = Buffer.from(bytes.slice(0, -4).map((byte) => parseInt(byte, 2)));
  body[body.length - 1] ^= 1;
  // A gzip file ends in the same checksum, and then a length.
  const groups = bits([...body, ...gzipSync(body).subarray(-8, -4)], 8).match(/.{1,5}/g);
  return `${page}#jostle-${groups.map((group) => BASE32[parseInt(group.padEnd(5, "0"), 2)]).join("")}`;
}

export function failures(site) {
  const open = (t, url) => Player.open(t, site.browser, url);

  test("a damaged link, a wrong key and another build are each told apart", async (t) => {
    const link = await (await open(t, site.url)).link();
    const guest = await open(t, link.slice(0, -9));
    await guest.reads("The link is damaged");
    await guest.page.evaluate((link) => location.assign(link), withAnotherKey(link));
    await until(
      "it has reloaded",
      () => guest.requests.filter((url) => url.endsWith(".wasm")).length === 2,
    );
    await guest.reads("The link has the wrong key");

    const edit = (wasm) =>
      Buffer.from(wasm.toString("latin1").replace(/ledges \d/, "ledges x"), "latin1");
    await guest.page.goto((await proxy(t, site.url, edit)).url + new URL(link).hash);
    await guest.reads("The host has another build");

    const native = watch(t, withAnotherKey(link));
    assert.equal(await native.status, 1);
    assert.match(native.errors, /error: The link has the wrong key/);
  });

  test("a full match takes the player who tries again after another has left", async (t) => {
    const host = await open(t, site.url);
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
    await guest.page.click("#retry");
    await guest.seesPlayers(4);
  });

  test("a link whose host has gone says so, and offers a new match", async (t) => {
    const host = await open(t, site.url);
    const link = await host.link();
    await host.page.close();
    const guest = await open(t, link);
    await guest.reads("Looking for the host");
    await guest.photograph("looking");
    await guest.reads("The host has gone");
    await Promise.all([guest.page.waitForNavigation(), guest.page.click("#fresh")]);
    await guest.reads("Waiting for a friend");
  });

  test("a host that is there and cannot be reached is not said to have gone", async (t) => {
    // A browser that may use only relays, and knows of none, finds no path.
    const prepare = () => {
      window.RTCPeerConnection = class extends RTCPeerConnection {
        constructor(options) {
          super({ ...options, iceTransportPolicy: "relay" });
        }
      };
    };
    const link = await (await open(t, site.url)).link();
    const guest = await Player.open(t, site.browser, link, { prepare });
    await guest.reads("Connecting to the host");
    await guest.reads("There is no route to the host");
  });

  test("an unreachable server is told to a host and to a joiner, and ends no match", async (t) => {
    const front = await proxy(t, site.url);
    front.setSignalling("silent");
    const host = await open(t, front.url);
    await host.reads("Reaching the server");
    front.setSignalling("down");
    await host.reads("The server cannot be reached");
    await host.photograph("unreachable");
    front.setSignalling("up");
    await host.page.click("#retry");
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
    await guest.page.click("#retry");
    await guest.seesPlayers(3);
  });

  test("the server says why it cannot start", async (t) => {
    // This rustc answers as one does that lacks the target.
    const folder = mkdtempSync(`${tmpdir()}/ledges-`);
    t.after(() => rmSync(folder, { recursive: true }));
    writeFileSync(`${folder}/rustc`, `#!/bin/sh\necho ${folder}/missing\n`, { mode: 0o755 });
    for (const [args, env, words] of [
      [[], { PATH: folder }, /rustup target add wasm32-unknown-unknown/],
      [[], {}, /cannot use 127.0.0.1:8080; try another --listen/],
      [["--listen", "127.0.0.1:0", "--stun", "nonsense"], {}, /not a valid STUN server URL/],
    ]) {
      const server = new Program(args, env);
      assert.equal(await server.status, 1);
      assert.match(server.errors, words);
    }
  });
}
