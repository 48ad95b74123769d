// How old the datagrams are that the bare transport delivers in Chromium, around an outage.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import http from "node:http";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { launch } from "./browsers.js";
import { SERVER, addMachine } from "./internet.js";
import { until } from "./programs.js";

const FILES = { "/probe.js": "text/javascript", "/probe_bg.wasm": "application/wasm" };

async function serveProbe(t) {
  const server = http.createServer(async ({ url }, response) => {
    response.writeHead(200, { "content-type": FILES[url] ?? "text/html" });
    response.end(url in FILES ? await readFile(`probe${url}`) : "");
  });
  await once(server.listen(0, SERVER), "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://${SERVER}:${server.address().port}/`;
}

/** Runs in the page. It sends the time 60 times a second, and notes the age of what it gets. */
async function start(role, way) {
  const { default: init, End } = await import("./probe.js");
  await init();
  const end = End[role](way);
  window.ages = [];
  setInterval(() => end.send(Date.now()), 16);
  setInterval(() => {
    for (let sent; (sent = end.receive());) window.ages.push(Date.now() - sent);
  }, 4);
  return end.invite();
}

export function staleness(site) {
  test("after an outage of 3 s, no datagram is older than 300 ms", async (t) => {
    const [url, machine] = [await serveProbe(t), addMachine("lan")];
    const far = await launch(machine);
    const pages = [await site.browser.newPage({ type: "window" }), await far.newPage()];
    t.after(() => Promise.all([pages[0].close(), far.close()]));
    await Promise.all(pages.map((page) => page.goto(url)));
    const invite = await pages[0].evaluate(start, "host", `ws://${SERVER}:8080/signal`);
    await pages[1].evaluate(start, "join", invite);

    const take = () => Promise.all(pages.map((page) => page.evaluate(() => window.ages.splice(0))));
    const flowing = (page) => page.evaluate(() => window.ages.length > 120);
    const bothFlow = () => Promise.all(pages.map((page) => until("it flows", () => flowing(page))));
    await bothFlow();
    for (const outage of ["cut", "clog"]) {
      await take();
      const end = machine[outage]();
      await sleep(3000);
      const during = await take();
      end();
      await bothFlow();
      const oldest = Math.max(...[...during, ...(await take())].flat());
      t.diagnostic(`${outage}: the oldest is ${oldest} ms old`);
      assert.ok(
        during.every((ages) => ages.length < 60),
        "the line was out",
      );
      assert.ok(oldest <= 300);
    }
  });
}
