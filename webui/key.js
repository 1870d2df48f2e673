// The API key: asked for when the server wants one, and stored only if the user says so.

import { $ } from "./dom.js";
import { recall, remember } from "./stored.js";

let key = recall("key", "");
let asking = null; // requests that are refused together share one question

export const hasKey = () => key !== "";

export function keyHeaders() {
  // A header holds bytes, not characters.
  return key ? { Authorization: `Bearer ${String.fromCharCode(...new TextEncoder().encode(key))}` } : {};
}

/** Whether there is now another key to try than the one in the `refused` headers. */
export async function askForKey(refused) {
  if (refused.Authorization !== keyHeaders().Authorization) return true;
  asking ??= ask().finally(() => (asking = null));
  return asking;
}

function ask() {
  const dialog = $("key-dialog");
  $("key-wrong").hidden = !key;
  $("key").value = dialog.returnValue = "";
  keep("");
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      if (dialog.returnValue === "yes") keep($("key").value.trim());
      $("key").value = "";
      resolve(dialog.returnValue === "yes");
    };
  });
}

function keep(value) {
  key = value;
  remember("key", $("key-remember").checked ? key : "");
  $("forget-key").hidden = !key;
}

export function setUpKey() {
  $("forget-key").hidden = !key;
  $("forget-key").onclick = () => {
    keep("");
    location.reload();
  };
}
