// A link that adds a voice to Legado (阅读), the Android reader, as an engine for reading aloud.

import { $, fillMenu } from "../dom.js";
import { translated } from "../i18n.js";
import { keyGiven, keyHeaders } from "../key.js";
import { voiceLabel, voicesChanged } from "../library.js";
import { voiceGroups } from "./voice-labels.js";

// The app fills these in. Its speeds go from 5 to 50, and it shows 10 as 1.
const FIELDS = "text={{java.encodeURI(speakText)}}&speed={{Math.min(speakSpeed / 10, 4)}}&format=mp3";

export function setUpLegado() {
  $("legado").ontoggle = $("legado-voice").onchange = show;
  for (const signal of [voicesChanged, keyGiven, translated]) signal.on(show);
}

function show() {
  if (!$("legado").open) return;
  fillMenu($("legado-voice"), voiceGroups());
  const voice = $("legado-voice").value;
  const url = Object.assign(new URL("api/tts/file", location.href), { username: "", password: "" });
  const body = `${FIELDS}&${new URLSearchParams({ voice })}`;
  const engine = {
    name: `CosyVoice Lite · ${voiceLabel(voice)}`,
    url: `${url},${JSON.stringify({ method: "POST", body })}`,
    contentType: "audio/mpeg",
    header: JSON.stringify(keyHeaders()),
  };
  $("legado-link").href = `legado://import/httpTTS?src=${encodeURIComponent(JSON.stringify(engine))}`;
}
