// A few words in a voice, to hear it before choosing it.

import { Player } from "../audio/player.js";
import { Take } from "../audio/take.js";
import { iconButton, setIcon } from "../dom.js";
import { locale, t } from "../i18n.js";
import { voiceLabel } from "../library.js";
import { attempt } from "../notices.js";

const GREETINGS = {
  en: "Hello, this is how I sound.",
  zh: "你好，这是我的声音。",
  ja: "こんにちは、これが私の声です。",
  yue: "你好，呢個係我把聲。",
  ko: "안녕하세요, 제 목소리입니다.",
};
const EXAMPLES = {
  en: "Good morning! It is 7:30, and 18°C outside. Your train leaves in 25 minutes, so there is still time for tea.",
  zh: "早上好！现在是7:30，室外18℃。火车还有25分钟才开，来得及喝杯茶。",
  ja: "おはようございます。今は7時30分です。電車は25分後に出ます。",
  yue: "早晨！而家係7點半。火車仲有25分鐘先開，嚟得切飲杯茶。",
  ko: "좋은 아침입니다! 지금은 7시 30분입니다. 기차는 25분 뒤에 출발합니다.",
};
const COUNTING = "1, 2, 3, 4, 5."; // a voice of any other language reads this in its own

let current = null; // {voice, player}

export const greeting = (language) => GREETINGS[language] ?? COUNTING;
export const example = (language) => EXAMPLES[language] ?? COUNTING;

export function previewButton(voice, problemPlace) {
  const button = iconButton("play", t("voice.preview", { name: voiceLabel(voice.id) }), {
    "data-preview": voice.id,
    "data-key": `preview ${voice.id}`,
    onclick: () => (current?.voice === voice.id ? current.player.pause() : preview(voice, problemPlace)),
  });
  mark(button);
  return button;
}

function preview(voice, problemPlace) {
  const language = voice.language || locale;
  const take = new Take({ text: greeting(language), voice: voice.id, language });
  const player = new Player(take);
  let shown;
  player.play();
  current = { voice: voice.id, player };
  const follow = () => {
    if (player.state === shown) return;
    shown = player.state;
    if (shown === "paused") {
      take.stop();
      if (current?.player === player) current = null;
    }
    document.querySelectorAll("[data-preview]").forEach(mark);
  };
  player.changed.on(follow);
  follow();
  attempt(problemPlace, () => take.make());
}

function mark(button) {
  const state = current?.voice === button.dataset.preview ? current.player.state : "paused";
  button.setAttribute("aria-pressed", state !== "paused");
  button.classList.toggle("waiting", state === "waiting");
  setIcon(button, state === "paused" ? "play" : "stop");
}
