// Which match this page is in: the one in its link, one whose code is typed, or a new one.

import { showNotice } from "./hud.js";
import { home, showInvite } from "./invite.js";
import { Game, code_in, new_code, player_key } from "./pkg/ledges.js";
import { browser, tab } from "./storage.js";

/** A guest that takes over from a host counts as one after this many milliseconds. Otherwise two
 * pages that reload together would both open the match again. */
const SUCCESSION = 3000;

const element = (id) => document.getElementById(id);
const choose = (title, detail) => showNotice({ kind: "choose", title, detail });

export class Lobby {
  /** Null while the page is in no match. */
  game = null;
  #code;
  #lastGuest = -Infinity;

  open() {
    // A new tab starts with the name that was last chosen, and from then on has its own.
    if (!tab.get("player")) tab.set("name", browser.get("name"));
    element("name").value = tab.get("name");
    element("name").oninput = ({ target: { value } }) => {
      for (const store of [tab, browser]) store.set("name", value);
      this.game?.rename(value);
    };
    element("join").onsubmit = (event) => {
      event.preventDefault();
      const code = code_in(element("code").value);
      if (code) return this.#enter(code);
      this.#leave();
      choose("That code has a mistake", "A code has 12 letters and digits. Check each of them.");
    };
    element("fresh").onclick = () => this.#enter(new_code(), "host");
    element("retry").onclick = () => this.#enter(this.#code);
    element("second").onclick = () => {
      tab.set("player", "");
      this.#enter(this.#code, "guest");
    };
    addEventListener("hashchange", () => this.#followLink());
    addEventListener("pagehide", () => this.#leave());
    addEventListener("pageshow", ({ persisted }) => persisted && this.#followLink());
    this.#followLink();
  }

  noteHosting(isHosting) {
    if (!isHosting) this.#lastGuest = performance.now();
    tab.set("hosted", performance.now() - this.#lastGuest > SUCCESSION ? this.#code : "");
  }

  #followLink() {
    // The server turns a path that it does not know into a query.
    const text = (location.search + location.hash).replaceAll("%25", "%");
    const code = code_in(text);
    if (code) return this.#enter(code);
    this.#leave();
    if (text) choose("The link is damaged", "Its code is cut short or mistyped. Enter it here.");
    else choose("Ledges", "If a friend's link led here, it has lost its code. Enter that to join.");
  }

  async #enter(code, role = tab.get("hosted") === code ? "former-host" : "guest") {
    this.#leave();
    [this.#code, this.#lastGuest] = [code, -Infinity];
    if (role === "host") tab.set("hosted", code);
    document.activeElement?.blur();
    showInvite(code);
    showNotice({ kind: "wait", title: "Reaching the server", detail: "" });
    const ice = await fetchIce();
    if (this.game || code !== this.#code) return;
    if (ice === null) {
      const detail = "Check that you are online, and try again.";
      return showNotice({ kind: "retry", title: "The server cannot be reached", detail });
    }
    tab.set("player", player_key(tab.get("player")));
    const server = `${home.replace(/^http/, "ws")}signal`;
    this.game = new Game(server, ice, code, role, tab.get("player"), element("name").value);
  }

  /** Freeing the session says goodbye, so that the others need not wait for a timeout. */
  #leave() {
    this.game?.free();
    this.game = null;
  }
}

/** The STUN and TURN servers as JSON, or null if the server does not give them. */
async function fetchIce() {
  try {
    const reply = await fetch(`${home}ice.json`, { signal: AbortSignal.timeout(8000) });
    return reply.ok ? await reply.text() : null;
  } catch {
    return null;
  }
}
