// Building and updating elements. Strings only ever become text nodes, so users' text stays text.

export const $ = (id) => document.getElementById(id);

/** `el("p", {class: "hint", onclick}, "text", child)`. What is false or missing is left out. */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

export function icon(name) {
  const svg = $("icon-template").content.firstElementChild.cloneNode(true);
  setIcon(svg, name);
  return svg;
}

export function setIcon(parent, name) {
  parent.querySelector("use").setAttribute("href", `#icon-${name}`);
}

export function iconButton(name, label, attributes) {
  return el(
    "button",
    { type: "button", class: "round", "aria-label": label, title: label, ...attributes },
    icon(name),
  );
}

/** For a button that another replaces, which would get the second half of a double click. */
export const once = (handler) => (click) => click.detail < 2 && handler(click);

export const tag = (text, tone = "") => el("span", { class: `tag ${tone}` }, text);
export const option = (value, label) => el("option", { value }, label);

/** Replace the children. Keyboard focus stays on the child with the same `data-key`, or else close by. */
export function fill(parent, children) {
  const focused = parent.contains(document.activeElement) && document.activeElement;
  parent.replaceChildren(...children.filter(Boolean));
  if (!focused) return;
  const twin = [...parent.querySelectorAll("[data-key]")].find(
    (child) => child.dataset.key === focused.dataset.key,
  );
  (twin ?? $("main")).focus({ preventScroll: true });
}

/** Replace a menu's options, choosing `value` if it is among them. Equal ones stay: someone may be typing. */
export function fillMenu(menu, options, value = menu.value) {
  const same = (each, i) => each.isEqualNode(menu.children[i]);
  if (options.length !== menu.children.length || !options.every(same)) menu.replaceChildren(...options);
  if (menu.value !== value) menu.value = value;
  if (menu.selectedIndex < 0) menu.selectedIndex = 0;
}

/** Text that is written only when it changes, so that a screen reader does not repeat it. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Something to listen to: `signal.on(listener)`, `signal.emit()`. */
export class Signal {
  #listeners = [];

  on(listener) {
    this.#listeners.push(listener);
  }

  emit(...values) {
    for (const listener of this.#listeners) listener(...values);
  }
}

const SAVING_MS = 60_000; // for which the browser may still be reading a file that it saves

export function saveFile(file, name) {
  const href = URL.createObjectURL(file);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), SAVING_MS);
}
