// A player's page. A test knows only the page's words and pixels.

import assert from "node:assert/strict";

import { until } from "./programs.js";

export const [CORAL, MINT, HONEY] = [0, 1, 2];
const BODIES = ["#ff6b5e", "#3fe0b5", "#ffc93f", "#62b4ff"];

export class Player {
  /** Every URL that the page has asked for, and all that it has told the signalling server. */
  requests = [];
  signals = [];

  /** Opens `url` in a window of its own, which closes when the test ends. `prepare` runs there first. */
  static async open(t, browser, url, { type = "window", prepare, viewport } = {}) {
    const player = new Player();
    const page = (player.page = await browser.newPage({ type }));
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("request", (request) => player.requests.push(request.url()));
    if ((await browser.version()).includes("Chrome")) await player.#watchSignals();
    if (viewport) await page.setViewport(viewport);
    t.after(async () => {
      if (browser.connected && !page.isClosed()) await page.close();
      assert.deepEqual(errors, []);
    });
    if (prepare) await page.evaluateOnNewDocument(prepare);
    await page.goto(url, { timeout: 120_000 });
    return player;
  }

  /** Opens the site, and starts a match. */
  static async host(t, browser, url, options) {
    const host = await Player.open(t, browser, url, options);
    await host.press("Start a new match");
    await host.reads("Waiting for a friend");
    return host;
  }

  async #watchSignals() {
    this.devtools = await this.page.createCDPSession();
    this.devtools.on("Network.webSocketCreated", ({ url }) => this.signals.push(url));
    this.devtools.on("Network.webSocketFrameSent", ({ response }) =>
      this.signals.push(response.payloadData),
    );
    await this.devtools.send("Network.enable");
  }

  /** `frozen` is what a phone does to a page that is out of sight. */
  async setState(state) {
    await this.devtools.send("Page.setWebLifecycleState", { state });
  }

  text(selector) {
    return this.page.$eval(selector, (element) => element.innerText);
  }

  /** The notice's buttons. */
  buttons() {
    return this.page.$$eval("#notice button", (all) =>
      all.filter((button) => button.checkVisibility()).map((button) => button.textContent),
    );
  }

  async press(label) {
    await this.#until(`there is a button "${label}"`, async () =>
      (await this.buttons()).includes(label),
    );
    await this.page.click(`::-p-xpath(//button[.="${label}"])`);
  }

  async enterCode(code) {
    await this.page.click("#code", { count: 3 });
    await this.page.keyboard.type(code);
    await this.press("Join");
  }

  rename(name) {
    return this.page.type("#name", `${name}\n`);
  }

  hears(news) {
    return this.#until(`it reads "${news}"`, async () => (await this.text("#news")).includes(news));
  }

  /** The heading of the notice, or null if none is shown. */
  notice() {
    return this.page.$eval("#notice", (notice) =>
      notice.hidden ? null : notice.querySelector("h1").textContent,
    );
  }

  /** Waits as `until` does, and tells what the page shows if that is in vain. */
  #until(what, check) {
    return until(what, check).catch(async (error) => {
      const shown = JSON.stringify(await this.text("main"));
      throw new Error(`${error.message}; ${this.page.url()} shows ${shown}`);
    });
  }

  reads(words) {
    return this.#until(`the page says "${words}"`, async () => (await this.notice()) === words);
  }

  link() {
    return this.#until("there is a link", () =>
      this.page.$eval("#link", (link) => link.parentElement.checkVisibility() && link.value),
    );
  }

  /** The scoreboard. */
  cards() {
    const read = (cards, bodies) =>
      cards.map(({ style, children: [points, name, note, health] }) => ({
        colour: bodies.indexOf(style.getPropertyValue("--colour")),
        name: name.textContent,
        score: Number(points.textContent),
        note: note.textContent,
        health: Number(health.ariaValueNow),
      }));
    return this.page.$$eval("#scores li", read, BODIES);
  }

  async card(colour) {
    return (await this.cards()).find((card) => card.colour === colour);
  }

  async own() {
    return (await this.cards()).find(({ note }) => note === "you");
  }

  sees(colour) {
    return this.#until(`colour ${colour} is listed`, () => this.card(colour));
  }

  async isBackAs(card) {
    assert.deepEqual(await this.#until("it is back", () => this.own()), card);
  }

  /** Shoots straight ahead until it has one more point, and lets the last shots land. */
  async scores() {
    const { score } = await this.own();
    await this.hold(" ", "it scores", async () => (await this.own()).score > score);
    await this.#until("everyone is up", async () =>
      (await this.cards()).every((it) => it.health > 0),
    );
  }

  /** Waits until the scoreboard has this many players, each in a colour of its own. */
  seesPlayers(count) {
    return this.#until(`${count} players are listed`, async () => {
      const colours = (await this.cards()).map(({ colour }) => colour);
      return colours.length === count && new Set(colours).size === count;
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
      [...Buffer.from(BODIES[colour].slice(1), "hex")],
    );
    return middle ?? NaN;
  }

  /** Holds a key down until `check` holds. */
  async hold(key, what, check) {
    await this.page.keyboard.down(key);
    await this.#until(what, check);
    await this.page.keyboard.up(key);
  }

  photograph(name) {
    return this.page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` });
  }
}

/** A match with a page in each browser. They join in turn, so the first is `CORAL`, and so on. */
export async function party(t, url, first, ...others) {
  const players = [await Player.host(t, first, url)];
  for (const browser of others) {
    players.push(await Player.open(t, browser, await players[0].link()));
    await Promise.all(players.map((player) => player.seesPlayers(players.length)));
  }
  return players;
}
