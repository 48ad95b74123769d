// What the page remembers. If the browser is set to keep no site data, it lasts until a reload.

function store(name) {
  const known = new Map();
  const attempt = (use) => {
    try {
      return use(window[name]);
    } catch {
      return null;
    }
  };
  return {
    get: (key) => known.get(key) ?? attempt((storage) => storage.getItem(key)) ?? "",
    set(key, value) {
      if (known.get(key) !== value) attempt((storage) => storage.setItem(key, value));
      known.set(key, value);
    },
  };
}

/** It belongs to one tab and outlasts a reload, so each tab is one lasting player. */
export const tab = store("sessionStorage");
export const browser = store("localStorage");
