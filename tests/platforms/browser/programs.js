// The example's native program, as the server and as a peer, and a proxy to stand before the server.

import { spawn } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

/** Gives the first truthy result of `check`. The deadline is generous, for a loaded machine. */
export async function until(what, check, seconds = 60) {
  for (const end = Date.now() + seconds * 1000; Date.now() < end; await sleep(50)) {
    const result = await check();
    if (result) return result;
  }
  throw new Error(`waited ${seconds} s in vain until ${what}`);
}

export class Program {
  /** Its last line of output. */
  line = "";
  errors = "";
  #child;

  constructor(args, env = {}) {
    this.#child = spawn(process.env.LEDGES, args, { env: { ...process.env, ...env } });
    createInterface(this.#child.stdout).on("line", (line) => (this.line = line));
    this.#child.stderr.on("data", (text) => (this.errors += text));
    this.status = once(this.#child, "close").then(([status]) => status);
  }

  stop() {
    this.#child.kill();
    return this.status;
  }

  /** The server's URL, which it prints when it has built the wasm. */
  url() {
    const printed = () => {
      if (this.#child.exitCode !== null) throw new Error(this.errors);
      return this.line.match(/^Open (\S+)$/)?.[1];
    };
    return until("the server is up", printed, 1200);
  }

  /** The fighters that a watching peer sees. */
  get fighters() {
    return this.line ? JSON.parse(this.line).fighters : [];
  }

  fighter(colour) {
    return this.fighters.find((fighter) => fighter.colour === colour);
  }
}

/** Starts a native peer that stands still, and stops it when the test ends. */
export function watch(t, link) {
  const peer = new Program(["bot", "--watch", link]);
  t.after(() => peer.stop());
  return peer;
}

/** A reverse proxy, as a deployed game has. It can change the wasm, and cut off the signalling. */
export async function proxy(t, target, editWasm = (bytes) => bytes) {
  const { hostname, port } = new URL(target);
  const sockets = new Set();
  let signalling = "up";
  const server = http.createServer(async (request, response) => {
    const reply = await fetch(new URL(request.url, target));
    const body = Buffer.from(await reply.arrayBuffer());
    response.writeHead(reply.status, { "content-type": reply.headers.get("content-type") ?? "" });
    response.end(request.url.endsWith(".wasm") ? editWasm(body) : body);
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
  return { url: `http://127.0.0.1:${server.address().port}/`, setSignalling };
}
