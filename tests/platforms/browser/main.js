// The end-to-end test of docs/examples/browser. `run` starts it in a network namespace.

import { failures } from "./failures.js";
import { links } from "./links.js";
import { match } from "./match.js";
import { networks } from "./networks.js";
import { phones } from "./phones.js";
import { openSite } from "./site.js";
import { sleeping } from "./sleeping.js";
import { staleness } from "./staleness.js";

const site = openSite();
for (const suite of [match, links, phones, failures, sleeping, networks, staleness]) suite(site);
