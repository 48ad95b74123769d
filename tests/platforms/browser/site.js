// What all tests share: the example's server, and a Chromium on the same machine.

import { after, before } from "node:test";

import { launch } from "./browsers.js";
import { SERVER, addMachine } from "./internet.js";
import { Program } from "./programs.js";

export function openSite() {
  const site = { url: "http://127.0.0.1:8080/", publicUrl: `http://${SERVER}:8080/` };
  let server;
  before(async () => {
    // WebRTC needs a network that is up, and a bridge is down until something is plugged in.
    addMachine("lan");
    server = new Program(["--listen", "0.0.0.0:8080"]);
    await server.started();
    site.browser = await launch();
  });
  after(() => Promise.all([server.stop(), site.browser?.close()]));
  return site;
}
