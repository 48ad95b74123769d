// Headless browsers. No setting touches WebRTC or the throttling of hidden pages, so both are as a
// user has them.

import puppeteer from "puppeteer-core";

import { SERVER, run } from "./internet.js";

// At the stage's own size, a pixel of the canvas is a unit of the game.
const common = { defaultViewport: { width: 960, height: 540 }, timeout: 120_000 };
const find = (program) => String(run("sh", "-c", `command -v ${program}`)).trim();

/** Starts Chromium, on the server's machine unless another is given. */
export function launch(machine = { prefix: [] }) {
  const [program, ...args] = [
    ...machine.prefix,
    "chromium",
    "--headless",
    "--disable-gpu",
    "--no-first-run",
    "--no-sandbox",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    `--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE ${SERVER}, EXCLUDE *.local`,
  ];
  const executablePath = find(program);
  return puppeteer.launch({ ...common, executablePath, args, ignoreDefaultArgs: true, pipe: true });
}

export function launchFirefox() {
  return puppeteer.launch({ ...common, browser: "firefox", executablePath: find("firefox-esr") });
}
