// The sentences that have been made, marking the one being spoken, and its word if the voice times them.

import { el } from "../dom.js";

const UNSPACED_END = /[\u3000-\u9fff\uff00-\uffef]$/;

export class Transcript {
  #element;
  #seek;
  #sentence; // the marked element
  #word;
  #followed = 0; // where it was last scrolled to from here

  constructor(element, seek) {
    this.#element = element;
    this.#seek = seek;
  }

  clear(placeholder) {
    this.#element.textContent = placeholder;
    this.#followed = 0;
  }

  show(sentences, position) {
    const { children } = this.#element;
    for (const { start, text } of sentences.slice(children.length)) {
      const sentence = el("span", { onclick: () => this.#seek(start + 0.001) }, text.trim());
      this.#element.append(sentence, UNSPACED_END.test(text.trim()) ? "" : " ");
    }
    const at = sentences.findIndex(({ start, end }) => start <= position && position < end);
    // A word stays marked through the pause after it.
    const word = sentences[at]?.words?.findLast(([start]) => start <= position);
    if (children[at] !== this.#sentence || word !== this.#word) this.#mark(children[at], word);
  }

  #mark(sentence, word) {
    this.#sentence?.removeAttribute("aria-current");
    this.#sentence?.replaceChildren(this.#sentence.textContent);
    [this.#sentence, this.#word] = [sentence, word];
    if (!sentence) return;
    sentence.setAttribute("aria-current", "true");
    if (word) {
      const [[, from, to], text] = [word, sentence.textContent];
      sentence.replaceChildren(text.slice(0, from), el("mark", {}, text.slice(from, to)), text.slice(to));
    }
    const { offsetTop } = sentence.firstElementChild ?? sentence;
    const { scrollTop, clientHeight } = this.#element;
    // Whoever has scrolled away is left there, until the speech comes into sight again.
    const isInSight = offsetTop >= scrollTop && offsetTop < scrollTop + clientHeight;
    if (Math.abs(scrollTop - this.#followed) > 1 && !isInSight) return;
    this.#element.scrollTo({ top: offsetTop - clientHeight / 3, behavior: "instant" });
    this.#followed = this.#element.scrollTop;
  }
}
