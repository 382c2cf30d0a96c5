// Building elements. Text only ever becomes a text node, never markup.

// Control characters, lone surrogates, and the marks that would reorder the text around them.
const UNSEEN = /[^\P{Cc}\n\t]|[\p{Cs}\p{Bidi_Control}\u2028\u2029]/gu;

export const byId = (id) => document.getElementById(id);

export const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

export const visible = (text) => String(text).replaceAll("\r\n", "\n").replace(UNSEEN, escaped);

export function fill(element, ...children) {
  const given = children.flat(Infinity).filter((child) => child || child === 0);
  element.replaceChildren(...given.map((child) => (child instanceof Node ? child : visible(child))));
  return element;
}

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return fill(element, children);
}

export const html = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Hidden while it has nothing to say, and left alone while that is unchanged, so a screen reader says it once.
export function say(element, text) {
  element.hidden = !text;
  if (element.textContent !== visible(text ?? "")) fill(element, text);
}

export const chosen = (group) => group.querySelector("input:checked")?.value ?? "";

// Keeps the choice, and does not disturb a list that is open.
export function offer(select, options) {
  const { value } = select;
  if (String([...select.options].map((option) => option.value)) === String(options.map(([each]) => each))) return;
  fill(select, options.map(([each, label]) => html("option", { value: each }, label ?? each)));
  if (options.some(([each]) => each === value)) select.value = value;
}
