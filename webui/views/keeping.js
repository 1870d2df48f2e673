// Taking a result away: as audio, as captions, or as the command that makes it again.

import { keptFile } from "../api.js";
import { curlCommand } from "../curl.js";
import { $, el, fillMenu, option } from "../dom.js";
import { t } from "../i18n.js";
import { hasKey } from "../key.js";
import { library, libraryChanged } from "../library.js";
import { attempt, toast } from "../notices.js";
import { recall, remember } from "../stored.js";

const SAVING_MS = 60_000; // a browser reads the file some time after the click

let take;

export function setUpKeeping() {
  const withFormat = (format) => download(`${take.result.audioUrl}?format=${format}`, format);
  $("download").onclick = () => withFormat($("format").value);
  $("srt").onclick = () => download(take.result.srt, "srt");
  $("vtt").onclick = () => download(take.result.vtt, "vtt");
  $("copy").onclick = copyCommand;
  $("format").onchange = () => {
    remember("format", $("format").value);
    showKeeping(take);
  };
  libraryChanged.on(showFormats);
  showFormats();
}

export function showKeeping(shown) {
  take = shown;
  $("downloads").hidden = !take.result;
  $("as-curl").hidden = !take.request;
  const url = new URL("api/tts/stream", location.href);
  url.username = url.password = "";
  $("curl").textContent = curlCommand(url.href, take.request, $("format").value, hasKey());
}

function showFormats() {
  if ($("format").length === library.formats.length) return;
  const options = library.formats.map((name) => option(name, name === "opus" ? "Opus" : name.toUpperCase()));
  fillMenu($("format"), options, recall("format", "wav"));
}

/** Fetched first, so that a file which has expired gives a message rather than a failed download. */
function download(url, suffix) {
  const words = take.request.text.slice(0, 200).match(/[\p{L}\p{N}]+/gu) ?? ["speech"];
  const name = [...words.join("-")].slice(0, 32).join("").replace(/-$/, "");
  return attempt($("deck-problem"), async () => {
    const href = URL.createObjectURL(await keptFile(url));
    el("a", { href, download: `${name}.${suffix}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), SAVING_MS);
  });
}

async function copyCommand() {
  try {
    await navigator.clipboard.writeText($("curl").textContent);
  } catch {
    getSelection().selectAllChildren($("curl")); // plain HTTP has no navigator.clipboard
    if (!document.execCommand("copy")) return toast(t("copy.selected"));
  }
  toast(t("copy.done"));
}
