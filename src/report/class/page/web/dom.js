// Builds elements. A string only ever becomes a text node, so whatever a student wrote stays text.

/**
 * An attribute that starts with `on` is a listener. One that is false or null is left out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} attributes
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value !== null && value !== undefined) element.setAttribute(name, String(value));
  }
  for (const node of nodes(children)) element.append(node);
  return element;
}

/** @param {Child} child @returns {Node[]} */
function nodes(child) {
  if (Array.isArray(child)) return child.flatMap(nodes);
  if (child === false || child === null || child === undefined || child === "") return [];
  return [child instanceof Node ? child : document.createTextNode(String(child))];
}

/**
 * Gives an element these children, and touches none that is the same as before: a save must not take a button from
 * under a click, nor the focus from a field. A control with a `data-key` keeps the focus even if it is replaced.
 * @param {Element} parent
 * @param {Child} children
 */
export function update(parent, children) {
  const old = [...parent.childNodes];
  const focused = parent.contains(document.activeElement) ? document.activeElement?.getAttribute("data-key") : null;
  /** @param {Node} node */
  const hasState = (node) =>
    node.parentNode === parent || (node instanceof Element && node.querySelector("input, textarea"));
  const wanted = nodes(children).map((node, index) =>
    !hasState(node) && old[index]?.isEqualNode(node) ? old[index] : node,
  );
  const kept = new Set(wanted);
  for (const node of old) if (!kept.has(node)) node.remove();
  let next = parent.firstChild;
  for (const node of wanted) {
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
  if (focused && !parent.contains(document.activeElement)) focus(parent, `[data-key="${CSS.escape(focused)}"]`);
}

/** @param {ParentNode} parent @param {string} selector */
export function focus(parent, selector) {
  const element = parent.querySelector(selector);
  if (element instanceof HTMLElement) element.focus();
}

/** @param {Child} label @param {() => unknown} act @param {Record<string, string | boolean | undefined>} [attributes] */
export const button = (label, act, attributes = {}) =>
  h("button", { type: "button", onclick: act, ...attributes }, label);

/** Text of ours as a sentence, with what stands in backticks as code. @param {string} text @returns {Child} */
export function prose(text) {
  const sentence = text.replace(/^[a-z](?=[a-z]*,? )/, (first) => first.toUpperCase());
  return sentence.split(/`([^`]*)`/).map((piece, index) => (index % 2 === 1 ? h("code", {}, piece) : piece));
}

/** @param {number} number @param {string} thing */
export const count = (number, thing) => `${number} ${thing}${number === 1 ? "" : "s"}`;

/** @param {string} points */
export const signed = (points) => (points.startsWith("-") ? `−${points.slice(1)}` : `+${points}`);

/** @param {boolean} isOn */
export const pressed = (isOn) => ({ "aria-pressed": String(isOn) });
