// What the form for speaking holds. Each tab has its own, and a new tab starts from the latest changes in any.

import { Signal } from "./dom.js";
import { recall, remember, thisTab } from "./stored.js";

export const BLANK = { text: "", voice: "", language: "auto", speed: "1", quality: "", instruct: "" };
const MAX_EARLIER = 20;

export const edited = new Signal();
export const draft = { ...BLANK, ...thisTab.recall("draft", recall("draft", {})) };

let earlier = thisTab.recall("earlier", []); // replaced drafts, the latest first
let untouched = false; // the text is as a button left it, so none of it is the user's work

thisTab.remember("draft", draft);

export const canUndo = () => earlier.length > 0;
export const justReplaced = () => untouched && canUndo();

/** Change some of the values. */
export function edit(values) {
  if ("text" in values) untouched = false;
  store(values);
}

/** Change the text for the user, keeping what was there for `undo`. */
export function replace(values) {
  if (draft.text.trim() && !untouched) earlier = [{ ...draft, set: values }, ...earlier].slice(0, MAX_EARLIER);
  untouched = true;
  store(values);
}

/** Bring back the last replaced text. What has been typed since joins the end of the line. */
export function undo() {
  const last = earlier.shift();
  if (draft.text.trim() && !untouched) earlier.push({ text: draft.text });
  // A setting goes back only if the button changed it, and the user has not since.
  const settings = Object.keys(last.set ?? {}).filter((name) => name in BLANK && draft[name] === last.set[name]);
  edit(Object.fromEntries(["text", ...settings].map((name) => [name, last[name]])));
}

function store(values) {
  Object.assign(draft, values);
  thisTab.remember("draft", draft);
  thisTab.remember("earlier", earlier);
  remember("draft", { ...recall("draft", {}), ...values });
  edited.emit();
}
