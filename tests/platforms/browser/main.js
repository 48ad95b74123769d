// The end-to-end test of docs/examples/browser. `run` starts it in a network namespace.

import { after, before } from "node:test";

import { failures } from "./failures.js";
import { match } from "./match.js";
import { launch } from "./player.js";
import { Program } from "./programs.js";
import { sleeping } from "./sleeping.js";

/** The server's URL and the browser, which all tests share. */
const site = {};
let server;

before(async () => {
  server = new Program([]);
  site.url = await server.url();
  site.browser = await launch();
});
after(() => Promise.all([server.stop(), site.browser?.close()]));

match(site);
failures(site);
sleeping(site);
