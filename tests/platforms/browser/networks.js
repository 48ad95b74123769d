// Pages on different networks: routers, a TURN server, outages and new addresses.

import assert from "node:assert/strict";
import { createSocket } from "node:dgram";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { launch } from "./browsers.js";
import { SERVER, addMachine, run } from "./internet.js";
import { CORAL, MINT, Player, party } from "./player.js";
import { Program, stopwatch, until, watch } from "./programs.js";

async function browserOn(t, machine) {
  const browser = await launch(machine);
  t.after(() => browser.close());
  return browser;
}

/** Starts coturn by the command in the docs. */
async function startTurn(t) {
  const program = `${process.env.JOSTLE}/docs/examples/turn`;
  const turn = new Program([SERVER, "user", "secret"], { program });
  t.after(() => turn.stop());
  await until("coturn listens", () => String(run("ss", "-lun")).includes(":3478 "));
  return turn;
}

/** Waits until each page shows the other as heard, and nothing is in the way of playing. */
function together(host, guest) {
  return until("they hear each other", async () => {
    const notes = [(await host.card(MINT))?.note, (await guest.card(CORAL))?.note];
    const notices = [await host.notice(), await guest.notice()];
    return notes.every((note) => note?.endsWith("ms")) && notices.every((it) => it === null);
  });
}

/** Changes the guest's address, and times until the host sees a shot hurt it. That takes both ways. */
async function move(t, machine, host, what) {
  const [{ health }, lap] = [await host.card(MINT), stopwatch(t)];
  machine.changeAddress();
  await host.hold(" ", "a shot hurts", async () => (await host.card(MINT)).health !== health);
  const took = lap(`${what} is back`);
  assert.ok(took < 5000, `it took ${took} ms`);
}

export function networks(site) {
  test("two pages play between two strict NATs through coturn, and not without", async (t) => {
    const turnFlags = ["--turn", `turn:${SERVER}:3478`, "user", "secret"];
    const flags = ["--listen", `${SERVER}:8081`, "--stun", `stun:${SERVER}:3478`, ...turnFlags];
    const server = new Program(flags);
    t.after(() => server.stop());
    const homes = [addMachine("home", "fully-random"), addMachine("home", "fully-random")];
    const [here, there] = await Promise.all(homes.map((home) => browserOn(t, home)));
    await server.started();

    const host = await Player.host(t, here, `http://${SERVER}:8081/`);
    const guest = await Player.open(t, there, await host.link());
    assert.equal(await host.text("#reach"), "");
    await guest.reads("There is no route to the players");
    await guest.photograph("no-route");
    await startTurn(t);
    const lap = stopwatch(t);
    await guest.press("Try again");
    await together(host, guest);
    lap("the guest is in through the relay");
    await guest.scores();
    assert.equal((await host.card(MINT)).score, 1);
    await move(t, homes[1], host, "a relayed page whose router has a new address");
    await together(host, guest);
  });

  test("coturn relays to a public address and to no private one", async (t) => {
    await startTurn(t);
    const privates = [
      "10.9.9.9",
      "100.64.9.9",
      "127.9.9.9",
      "169.254.9.9",
      "172.16.9.9",
      "192.168.99.9",
    ];
    const relaysTo = async (address) => {
      run("ip", "address", "add", `${address}/32`, "dev", "lo");
      t.after(() => run("ip", "address", "del", `${address}/32`, "dev", "lo"));
      const socket = createSocket("udp4");
      await new Promise((bound) => socket.bind(0, address, bound));
      let isReached = false;
      socket.on("message", () => (isReached = true));
      const peer = ["-e", address, "-r", socket.address().port];
      const login = ["-u", "user", "-w", "secret"];
      const client = new Program(["-oL", "turnutils_uclient", "-c", ...login, ...peer, SERVER], {
        program: "stdbuf",
      });
      const isRefused = () => /error 403/.test(client.line + client.errors);
      await until(`${address} is reached or refused`, () => isReached || isRefused());
      await client.stop();
      socket.close();
      return isReached;
    };
    const reached = await Promise.all(["198.51.100.200", ...privates].map(relaysTo));
    assert.deepEqual(reached, [true, ...privates.map(() => false)]);
  });

  test("a page whose network drops for 13 s says so, and the match goes on", async (t) => {
    const machine = addMachine("lan");
    const [host, guest] = await party(t, site.publicUrl, site.browser, await browserOn(t, machine));
    await guest.scores();
    const card = await guest.own();

    const [mend, outage] = [machine.cut(), sleep(13_000)];
    await Promise.all([host.reads("Reconnecting"), guest.reads("Reconnecting")]);
    await outage;
    assert.equal((await host.cards()).length, 1, "it has been dropped");
    assert.deepEqual([await host.notice(), await guest.notice()], ["Reconnecting", "Reconnecting"]);
    await guest.photograph("reconnecting");
    const lap = stopwatch(t);
    mend();
    await together(host, guest);
    lap("they are together");
    await guest.isBackAs(card);
    await guest.scores();
    assert.equal((await host.card(MINT)).score, card.score + 1);
  });

  test("a player whose address changes is back within 5 s", async (t) => {
    for (const kind of ["lan", "home"]) {
      const machine = addMachine(kind);
      const browser = await browserOn(t, machine);
      // It gives the host a public address that is not hidden behind mDNS.
      const flags = ["--listen", `${SERVER}:8082`, "--stun", `stun:${SERVER}:3478`];
      const [turn, server] = [await startTurn(t), new Program(flags)];
      t.after(() => server.stop());
      await server.started();
      const [host, guest] = await party(t, `http://${SERVER}:8082/`, site.browser, browser);
      await move(t, machine, host, `a page (${kind})`);
      await together(host, guest);
      await guest.page.close();
      await host.seesPlayers(1);

      const other = await Player.host(t, site.browser, `http://${SERVER}:8082/`);
      await host.page.close();
      const native = watch(t, await other.link(), machine, flags.slice(2));
      await other.seesPlayers(2);
      await move(t, machine, other, `a native peer (${kind})`);
      await Promise.all([other.page.close(), native.stop(), server.stop(), turn.stop()]);
    }
  });
}
