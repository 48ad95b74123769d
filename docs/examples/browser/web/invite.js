// The match's link: in the address bar, and behind the button that copies it.

const element = (id) => document.getElementById(id);

/** The page's folder. */
export const home = new URL(".", location.href).href;

function reach(host) {
  if (/^(127\.[\d.]+|0\.0\.0\.0|\[::1?\]|(.*\.)?localhost)$/.test(host)) {
    return "This link works only on this machine.";
  }
  const isLocal = /^((10|192\.168|172\.(1[6-9]|2\d|3[01]))\.[\d.]+|.*\.local)$/.test(host);
  return isLocal ? "This link works only on this network." : "";
}

export function showInvite(code) {
  // A browser sends nothing after the `#` to the server, so the code stays among the players.
  const link = `${home}#${code}`;
  history.replaceState(null, "", link);
  element("link").value = link;
  element("room").textContent = code;
  element("reach").textContent = reach(location.hostname);
}

element("copy").onclick = async () => {
  const label = element("copy-label");
  try {
    await navigator.clipboard.writeText(element("link").value);
    label.textContent = "Copied";
  } catch {
    // A page on plain http has no clipboard API, unless it comes from loopback.
    element("link").select();
    label.textContent = document.execCommand("copy") ? "Copied" : "Copy the address";
  }
  // Space is about to mean "shoot" again.
  document.activeElement?.blur();
  setTimeout(() => (label.textContent = "Copy link"), 2000);
};
