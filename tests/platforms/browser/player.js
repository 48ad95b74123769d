// Chromium, and a player's page in it. A test knows only the page's words and pixels.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import puppeteer from "puppeteer-core";

import { until } from "./programs.js";

export const [CORAL, MINT, HONEY] = [0, 1, 2];
const NAMES = ["Coral", "Mint", "Honey"];
const BODIES = [
  [0xff, 0x6b, 0x5e],
  [0x3f, 0xe0, 0xb5],
  [0xff, 0xc9, 0x3f],
];

/** No flag touches WebRTC or the throttling of hidden pages, so both are as a user has them. */
export function launch() {
  const args = [
    "--headless",
    "--disable-gpu",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE 10.0.0.1, EXCLUDE *.local",
    ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
  ];
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], {
    encoding: "utf8",
  }).trim();
  // At the stage's own size, a pixel of the canvas is a unit of the game.
  const defaultViewport = { width: 960, height: 540 };
  return puppeteer.launch({
    executablePath,
    args,
    ignoreDefaultArgs: true,
    defaultViewport,
    timeout: 120_000,
  });
}

export class Player {
  /** Every URL that the page has asked for, and all that it has told the signalling server. */
  requests = [];
  signals = [];

  /** Opens `url` in a window of its own, which closes when the test ends. `prepare` runs there first. */
  static async open(t, browser, url, { type = "window", prepare } = {}) {
    const player = new Player();
    const page = (player.page = await browser.newPage({ type }));
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("request", (request) => player.requests.push(request.url()));
    player.devtools = await page.createCDPSession();
    player.devtools.on("Network.webSocketCreated", ({ url }) => player.signals.push(url));
    player.devtools.on("Network.webSocketFrameSent", ({ response }) =>
      player.signals.push(response.payloadData),
    );
    await player.devtools.send("Network.enable");
    t.after(async () => {
      if (!page.isClosed()) await page.close();
      assert.deepEqual(errors, []);
    });
    if (prepare) await page.evaluateOnNewDocument(prepare);
    await page.goto(url, { timeout: 120_000 });
    return player;
  }

  /** The heading of the notice, or null if none is shown. */
  notice() {
    return this.page.$eval("#notice", (notice) =>
      notice.hidden ? null : notice.querySelector("h1").textContent,
    );
  }

  async reads(words) {
    let last;
    await until(
      `the page says "${words}"`,
      async () => (last = await this.notice()) === words,
    ).catch((error) => {
      throw new Error(`${error.message}; it says "${last}"`);
    });
  }

  link() {
    return until("there is a link", () =>
      this.page.$eval("#link", (link) => link.checkVisibility() && link.value),
    );
  }

  /** The scoreboard. */
  cards() {
    return this.page.$$eval("#scores li", (cards) =>
      cards.map(({ children: [points, name, note, health] }) => ({
        name: name.textContent,
        score: Number(points.textContent),
        note: note.textContent,
        health: Number(health.ariaValueNow),
      })),
    );
  }

  async card(colour) {
    return (await this.cards()).find(({ name }) => name === NAMES[colour]);
  }

  /** Waits until the scoreboard has this many players, each in a colour of its own. */
  seesPlayers(count) {
    return until(`${count} players are listed`, async () => {
      const names = (await this.cards()).map(({ name }) => name);
      return names.length === count && new Set(names).size === count;
    });
  }

  /** The x of the middle of the pixels that have a fighter's colour, or NaN if there are none. */
  async drawnAt(colour) {
    const middle = await this.page.$eval(
      "#stage",
      (canvas, [red, green, blue]) => {
        const { data, width } = canvas
          .getContext("2d")
          .getImageData(0, 0, canvas.width, canvas.height);
        const columns = [];
        for (let i = 0; i < data.length; i += 4) {
          const matches = data[i] === red && data[i + 1] === green && data[i + 2] === blue;
          if (matches && data[i + 3] === 255) columns.push((i / 4) % width);
        }
        return columns.sort((a, b) => a - b)[columns.length >> 1];
      },
      BODIES[colour],
    );
    return middle ?? NaN;
  }

  /** Holds a key down until `check` holds. */
  async hold(key, what, check) {
    await this.page.keyboard.down(key);
    await until(what, check);
    await this.page.keyboard.up(key);
  }

  photograph(name) {
    return this.page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` });
  }
}
