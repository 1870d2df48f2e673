// The API key: asked for when the server wants one, and stored only if the user says so.

import { $, Signal } from "./dom.js";
import { recall, remember } from "./stored.js";

export const keyGiven = new Signal();

let remembered = recall("key", "");
let key = remembered;
let asking = null; // requests that are refused together share one question

export const hasKey = () => key !== "";

export function keyHeaders() {
  // A header holds bytes, not characters.
  return key ? { Authorization: `Bearer ${String.fromCharCode(...new TextEncoder().encode(key))}` } : {};
}

/** Whether there is now another key to try than the one in the `refused` headers. */
export async function askForKey(refused) {
  if (refused.Authorization !== keyHeaders().Authorization) return true;
  if (takeRemembered()) return true;
  asking ??= ask().finally(() => (asking = null));
  return asking;
}

/** Use the key that another tab has remembered since this one last looked. */
function takeRemembered() {
  const before = remembered;
  remembered = recall("key", "");
  if (!remembered || remembered === before) return false;
  use(remembered);
  return true;
}

async function ask() {
  const dialog = $("key-dialog");
  $("key-wrong").hidden = !key;
  if (key === remembered) remember("key", (remembered = ""));
  $("key").value = dialog.returnValue = "";
  use("");
  dialog.showModal();
  await new Promise((resolve) => (dialog.onclose = resolve));
  if (dialog.returnValue === "yes") {
    use($("key").value.trim());
    if ($("key-remember").checked) remember("key", (remembered = key));
  }
  $("key").value = "";
  return hasKey();
}

function use(value) {
  key = value;
  $("forget-key").hidden = !key && !remembered;
  if (key) keyGiven.emit();
}

export function setUpKey() {
  $("forget-key").hidden = !key;
  $("forget-key").onclick = () => {
    remember("key", "");
    location.reload();
  };
  addEventListener("storage", () => !key && takeRemembered() && $("key-dialog").close());
}
