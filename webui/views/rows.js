// Lists that are redrawn often. An element that was replaced between a press and its release would lose the click.

import { $ } from "../dom.js";

const CONTROLS = "button, a[href], select, input";

/**
 * Make `parent`'s children look like these, keeping the elements that are there. One that is kept also keeps
 * its listeners, so its `data-key` must name all that they depend on. If the focused control goes, the focus
 * passes to the row that took its place.
 */
export function redraw(parent, children) {
  const focused = parent.contains(document.activeElement) && document.activeElement;
  const before = [...parent.querySelectorAll(CONTROLS)];
  reconcile(parent, children.filter(Boolean));
  if (!focused || document.activeElement === focused) return;
  const place = before.indexOf(focused);
  const near = [...before.slice(place), ...before.slice(0, place).reverse()].find((each) => each.isConnected);
  (near ?? parent.querySelector(CONTROLS) ?? $("main")).focus({ preventScroll: true });
}

const alike = (one, other) => one.nodeName === other.nodeName && one.dataset?.key === other.dataset?.key;

function reconcile(parent, fresh) {
  const spare = [...parent.childNodes];
  const wanted = fresh.map((node) => {
    const index = spare.findIndex((old) => alike(old, node));
    return index < 0 ? node : update(spare.splice(index, 1)[0], node);
  });
  for (const old of spare) old.remove();
  wanted.forEach((node, index) => {
    if (parent.childNodes[index] !== node) parent.insertBefore(node, parent.childNodes[index] ?? null);
  });
}

function update(old, fresh) {
  if (old.isEqualNode(fresh)) return old;
  if (old instanceof Text) return Object.assign(old, { data: fresh.data });
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) old.setAttribute(name, value);
  reconcile(old, [...fresh.childNodes]);
  return old;
}
