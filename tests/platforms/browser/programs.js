// The example's native program, as the server and as a peer, and a proxy to stand before the server.

import { spawn } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

/** Gives the first truthy result of `check`. The deadline is generous, for a loaded machine. */
export async function until(what, check, seconds = 40) {
  for (const end = Date.now() + seconds * 1000; Date.now() < end; await sleep(50)) {
    const result = await check();
    if (result) return result;
  }
  throw new Error(`waited ${seconds} s in vain until ${what}`);
}

/** Gives a function that reports and returns the milliseconds since now, or since its last call. */
export function stopwatch(t) {
  let start = Date.now();
  return (what) => {
    const took = Date.now() - start;
    start += took;
    t.diagnostic(`${what} after ${took} ms`);
    return took;
  };
}

export class Program {
  /** Its last line of output. */
  line = "";
  errors = "";
  #child;

  constructor(args, { env = {}, prefix = [], program = process.env.LEDGES } = {}) {
    const [command, ...rest] = [...prefix, program, ...args];
    this.#child = spawn(command, rest, { env: { ...process.env, ...env } });
    createInterface(this.#child.stdout).on("line", (line) => (this.line = line));
    this.#child.stderr.on("data", (text) => (this.errors += text));
    this.status = once(this.#child, "close").then(([status]) => status);
  }

  stop() {
    this.#child.kill();
    return this.status;
  }

  /** Waits for the server, which first builds the wasm. */
  started() {
    const printed = () => {
      if (this.#child.exitCode !== null) throw new Error(this.errors);
      return this.line.startsWith("Open ");
    };
    return until("the server is up", printed, 1200);
  }

  /** The fighters that a watching peer sees. */
  get fighters() {
    return this.line ? JSON.parse(this.line).fighters : [];
  }

  get shots() {
    return JSON.parse(this.line).shots;
  }

  fighter(colour) {
    return this.fighters.find((fighter) => fighter.colour === colour);
  }
}

/** Starts a native peer that stands still, and stops it when the test ends. */
export function watch(t, link, { prefix } = {}, flags = []) {
  const peer = new Program(["bot", "--watch", link, ...flags], { prefix });
  t.after(() => peer.stop());
  return peer;
}

/**
 * A reverse proxy, as a deployed game has. It can cut off the signalling, and `edits` holds a function
 * for each path whose file it changes. If that gives null, the request fails.
 */
export async function proxy(t, target) {
  const edits = {};
  const { hostname, port } = new URL(target);
  const sockets = new Set();
  let signalling = "up";
  const server = http.createServer(async (request, response) => {
    const reply = await fetch(new URL(request.url, target));
    const edit = edits[request.url] ?? ((body) => body);
    const body = edit(Buffer.from(await reply.arrayBuffer()));
    const type = reply.headers.get("content-type") ?? "";
    response.writeHead(body === null ? 502 : reply.status, { "content-type": type }).end(body);
  });
  server.on("upgrade", (request, socket) => {
    if (signalling === "down") return socket.destroy();
    if (signalling === "silent") return sockets.add(socket.on("error", () => socket.destroy()));
    const upstream = net.connect(port, hostname);
    const headers = Object.entries(request.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    upstream.write(`GET ${request.url} HTTP/1.1\r\n${headers.join("")}\r\n`);
    socket.pipe(upstream).pipe(socket);
    for (const end of [socket, upstream]) sockets.add(end.on("error", () => end.destroy()));
  });
  const setSignalling = (state) => {
    signalling = state;
    if (state === "down") sockets.forEach((socket) => socket.destroy());
  };
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    setSignalling("down");
    server.close().closeAllConnections();
  });
  return { url: `http://127.0.0.1:${server.address().port}/`, setSignalling, edits };
}
