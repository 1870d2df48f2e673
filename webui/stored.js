// What this browser remembers. Where storage is refused or full, the page works and forgets.

const FORMAT = 1;
const PREFIX = "cosyvoice-lite.";

function shelf(storage) {
  function read(name) {
    try {
      return JSON.parse(window[storage].getItem(PREFIX + name));
    } catch {
      return null;
    }
  }

  function recall(name, fallback) {
    const record = read(name);
    const fits = record?.format === FORMAT && record.value?.constructor === fallback.constructor;
    return fits ? record.value : fallback;
  }

  function remember(name, value) {
    if (read(name)?.format > FORMAT) return; // a newer release wrote it
    try {
      window[storage].setItem(PREFIX + name, JSON.stringify({ format: FORMAT, value }));
    } catch {
      // See the top of the file.
    }
  }

  return { recall, remember };
}

export const { recall, remember } = shelf("localStorage");
export const thisTab = shelf("sessionStorage");
