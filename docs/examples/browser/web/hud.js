// All that is in words: the scores, the invite link and the notice.

import { TEAMS } from "./art/paint.js";

const element = (id) => document.getElementById(id);

/** Leaves text alone that has not changed, so that a screen reader does not repeat it. */
function write(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export function showNotice(notice) {
  element("notice").hidden = !notice;
  if (!notice) return;
  element("notice").dataset.kind = notice.kind;
  write(element("title"), notice.title);
  write(element("detail"), notice.detail);
}

export function showLink(link) {
  element("invite").hidden = !link;
  if (link && element("link").value !== link) element("link").value = link;
}

export function showScores(fighters) {
  const list = element("scores");
  while (list.children.length > fighters.length) list.lastElementChild.remove();
  while (list.children.length < fighters.length) {
    list.append(element("score").content.firstElementChild.cloneNode(true));
  }
  fighters
    .toSorted((a, b) => a.colour - b.colour)
    .forEach((fighter, i) => {
      const [card, team] = [list.children[i], TEAMS[fighter.colour]];
      const [points, name, note, health] = card.children;
      card.classList.toggle("own", fighter.own);
      card.classList.toggle("away", fighter.away);
      card.style.setProperty("--colour", team.body);
      card.style.setProperty("--health", fighter.health);
      health.setAttribute("aria-valuenow", fighter.health);
      write(points, String(fighter.score));
      write(name, team.name);
      write(note, fighter.own ? "you" : fighter.away ? "away" : `${fighter.ping ?? "–"} ms`);
    });
}

element("copy").addEventListener("click", async ({ target: button }) => {
  // Space is about to mean "shoot" again.
  button.blur();
  try {
    await navigator.clipboard.writeText(element("link").value);
    button.textContent = "Copied";
  } catch {
    // A page on plain http has no clipboard API, unless it comes from loopback.
    element("link").select();
    button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
  }
  setTimeout(() => (button.textContent = "Copy invite link"), 2000);
});
