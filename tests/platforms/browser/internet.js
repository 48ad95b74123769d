// The machines and lines of tests/transports/homes, in whose namespaces the tests run.

import { execFileSync } from "node:child_process";

export const SERVER = "198.51.100.100";

export const run = (command, ...args) => execFileSync(command, args.map(String));
const homes = (...args) => run(`${process.env.JOSTLE}/tests/transports/homes`, ...args);
let lastNumber = 0;

/** Adds a machine with a public address (`lan`), or behind a router (`home`) with these NAT flags. */
export function addMachine(kind, ...flags) {
  const number = ++lastNumber;
  homes(kind, number, ...flags);
  const line = `line${number}`;
  // The line's two ends: what goes to the machine, and what comes from it.
  const edge = `${kind === "lan" ? "machine" : "router"}${number}`;
  const queue = (verb, rate) => {
    const settings = ["root", "tbf", "rate", rate, "burst", 1600, "limit", "10m"];
    run("tc", "qdisc", verb, "dev", line, ...settings);
    run("tc", "-n", edge, "qdisc", verb, "dev", "wan", ...settings);
  };
  return {
    /** What goes before a command, to run it there. */
    prefix: ["ip", "netns", "exec", `machine${number}`],
    /** Loses every packet, and the machine is not told. It gives the function that ends that. */
    cut() {
      run("ip", "link", "set", line, "nomaster");
      return () => run("ip", "link", "set", line, "master", "internet");
    },
    /** Queues every packet, as a mobile line does. It gives the function that lets them all go. */
    clog() {
      queue("replace", "8bit");
      return () => queue("change", "1gbit");
    },
    changeAddress: () => homes("move", number, ++lastNumber),
  };
}
