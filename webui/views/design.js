// Making a voice from a description.

import { $, el, fill, fillMenu, option } from "../dom.js";
import { languageName, t } from "../i18n.js";
import { able, library } from "../library.js";
import { Audition, onSave, reopen, showLacking } from "./saving.js";

const EXAMPLES = ["narrator", "host", "storyteller"];

let audition;
let seed = 0; // with the same seed, the server saves the voice that was heard

const described = () => ({ description: $("description").value, language: $("design-language").value, seed });

export function setUpDesign() {
  audition = new Audition($("design-dialog"));
  $("open-design").onclick = open;
  $("description").oninput = $("design-language").onchange = () => audition.forget();
  $("hear-design").onclick = hear;
  $("another-design").onclick = () => step(1);
  $("earlier-design").onclick = () => step(-1);
  onSave($("design-dialog"), (post) =>
    post("api/voices/design", { json: { ...Object.fromEntries(new FormData($("design-form"))), seed } }),
  );
}

function open() {
  const designer = library.models.find(able("design"));
  const speakers = library.models.filter(able("clone"));
  if (!designer || !speakers.some(({ engine }) => engine === designer.engine)) return showLacking("design");
  const { languages } = library.voices.find(({ model }) => model === designer.name);
  const named = languages.map((code) => option(code, languageName(code)));
  fillMenu($("design-language"), [option("", t("language.detect")), ...named]);
  fill($("design-examples"), EXAMPLES.map(example));
  reopen($("design-dialog"));
}

function example(name) {
  const onclick = () => {
    // As if typed, so that Undo brings back the user's own words.
    $("description").select();
    $("description").focus();
    document.execCommand("insertText", false, t(`design.${name}.text`));
  };
  return el("button", { type: "button", class: "small", onclick }, t(`design.${name}`));
}

function step(by) {
  seed += by;
  if (!seed) $("another-design").focus();
  $("earlier-design").hidden = !seed;
  hear();
}

function hear() {
  if ($("description").reportValidity()) audition.hear("api/voices/design/audition", described());
}
