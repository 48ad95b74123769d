// All that is in words: the notice, the scores and the news. Names are only ever set as text.

import { TEAMS } from "./art/paint.js";

/** How long a line of news stays, in milliseconds. */
const NEWS_TIME = 5000;

const element = (id) => document.getElementById(id);
/** The fighters of the last frame. */
let before = [];

/** Leaves text alone that has not changed, so that a screen reader does not repeat it. */
function write(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export function showNotice(notice) {
  element("notice").hidden = !notice;
  if (!notice) return;
  if (notice.cause && element("title").textContent !== notice.title) console.warn(notice.cause);
  element("notice").dataset.kind = notice.kind;
  write(element("title"), notice.title);
  write(element("detail"), notice.detail);
}

export function showScene({ fighters }) {
  document.body.classList.toggle("playing", fighters.length > 0);
  showScores(fighters);
  if (before.length && fighters.length) {
    const missing = (all, from) => all.filter((a) => !from.some((b) => a.colour === b.colour));
    for (const { name, own } of missing(fighters, before)) if (!own) tell(`${name} has joined`);
    for (const { name, own } of missing(before, fighters)) if (!own) tell(`${name} has left`);
    // The notice of a win can be gone in a moment, if others are about to score.
    const [winner, former] = [fighters, before].map((all) => all.find((it) => it.has_won));
    if (winner && !former) tell(`${winner.name} has won the round`);
  }
  before = fighters;
}

function tell(news) {
  const line = Object.assign(document.createElement("li"), { className: "panel" });
  line.textContent = news;
  element("news").append(line);
  setTimeout(() => line.remove(), NEWS_TIME);
}

function showScores(fighters) {
  const list = element("scores");
  while (list.children.length > fighters.length) list.lastElementChild.remove();
  while (list.children.length < fighters.length) {
    list.append(element("score").content.firstElementChild.cloneNode(true));
  }
  fighters
    .toSorted((a, b) => a.colour - b.colour)
    .forEach((fighter, i) => {
      const card = list.children[i];
      const [points, name, note, health] = card.children;
      card.classList.toggle("own", fighter.own);
      card.classList.toggle("away", fighter.away);
      card.style.setProperty("--colour", TEAMS[fighter.colour].body);
      card.style.setProperty("--health", fighter.health);
      health.setAttribute("aria-valuenow", fighter.health);
      write(points, String(fighter.score));
      write(name, fighter.name);
      write(note, fighter.own ? "you" : fighter.away ? "away" : `${fighter.ping ?? "–"} ms`);
    });
}
