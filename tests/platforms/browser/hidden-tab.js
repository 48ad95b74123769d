// After five minutes, Chromium gives a hidden page with no open connection one timer a minute.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { launch } from "./browsers.js";
import { Player } from "./player.js";
import { stopwatch, until } from "./programs.js";
import { openSite } from "./site.js";

const site = openSite();

test("a host that has waited in a hidden tab for 6 minutes admits a joiner in 5 s", async (t) => {
  const host = await Player.host(t, site.browser, site.url, { type: "tab" });
  const link = await host.link();
  await site.browser.newPage();
  await until("the page is hidden", () => host.page.evaluate(() => document.hidden));
  await host.page.evaluate(() => setInterval(() => (window.timers = (window.timers ?? 0) + 1), 16));
  const timers = () => host.page.evaluate(() => window.timers);
  await sleep(330_000);
  const before = await timers();
  await sleep(30_000);
  t.diagnostic(`its page got ${(await timers()) - before} timers in the last 30 s`);

  const other = await launch();
  t.after(() => other.close());
  const guest = await Player.open(t, other, "about:blank");
  const lap = stopwatch(t);
  await guest.page.goto(link);
  await guest.seesPlayers(2);
  assert.ok(lap("from opening the link to seeing the host") < 5000);
  assert.ok(await host.page.evaluate(() => document.hidden));
});
