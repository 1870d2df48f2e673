// Taking a result away: as audio, as captions, or as the command that makes it again.

import { keptFile } from "../api.js";
import { wavFile } from "../audio/pcm.js";
import { curlCommand } from "../curl.js";
import { $, fillMenu, option, saveFile } from "../dom.js";
import { t } from "../i18n.js";
import { hasKey } from "../key.js";
import { library, libraryChanged } from "../library.js";
import { attempt, toast } from "../notices.js";
import { recall, remember } from "../stored.js";


let take;
const expired = new WeakSet(); // takes that only this page still has

export function setUpKeeping() {
  $("download").onclick = (click) => download(click, audio);
  for (const kind of ["srt", "vtt"])
    $(kind).onclick = (click) => download(click, async (own) => [await fetched(own, own.result[kind]), kind]);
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
  $("downloads").hidden = take.working || !take.track.duration;
  for (const id of ["format", "srt", "vtt"]) $(id).hidden = !onServer(take);
  $("only-wav").hidden = $("downloads").hidden || onServer(take);
  $("as-curl").hidden = !take.request;
  const url = new URL("api/tts/file", location.href);
  url.username = url.password = "";
  // Only an automatic voice hands sentences to another, so then it has to stay automatic.
  const isAlone = take.voice && !take.result?.notes?.some(({ reason }) => reason === "stand_in");
  const heard = isAlone ? { ...take.request, voice: take.voice } : take.request;
  $("curl").textContent = curlCommand(url.href, heard, $("format").value, hasKey());
}

function showFormats() {
  if ($("format").length === library.formats.length) return;
  const options = library.formats.map((name) => option(name, name === "opus" ? "Opus" : name.toUpperCase()));
  fillMenu($("format"), options, recall("format", "wav"));
}

const onServer = (own) => own.result !== null && !expired.has(own);

async function fetched(own, url) {
  try {
    return await keptFile(url);
  } catch (error) {
    if (error.code === "expired") expired.add(own);
    showKeeping(take);
    throw error;
  }
}

/** The server's file and its suffix; failing that, the samples that the player has. */
async function audio(own) {
  const format = $("format").value;
  try {
    if (onServer(own)) return [await fetched(own, `${own.result.audioUrl}?format=${format}`), format];
  } catch (error) {
    if (onServer(own) && format !== "wav") throw error;
  }
  return [wavFile(own.track.samples, own.track.rate), "wav"];
}

/** Fetched first, so that a failure gives a message rather than a broken download. */
async function download({ currentTarget: button, detail: clicks }, fileOf) {
  if (button.hasAttribute("aria-busy") || clicks > 1) return;
  button.setAttribute("aria-busy", true);
  const words = take.request.text.slice(0, 200).match(/[\p{L}\p{N}]+/gu) ?? ["speech"];
  const name = [...words.join("-")].slice(0, 32).join("").replace(/-$/, "");
  await attempt($("deck-problem"), async () => {
    const own = take;
    const [file, suffix] = await fileOf(own);
    own.saved = true;
    saveFile(file, `${name}.${suffix}`);
  });
  button.removeAttribute("aria-busy");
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
