// Making elements. Text is only ever set as text.

export const $ = id => document.getElementById(id);

export function html(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

let fading;

/** With no text, the notice goes. */
export function notify(text = "", lasting = false) {
  clearTimeout(fading);
  $("notice").textContent = text;
  $("notice").hidden = !text;
  if (text && !lasting) fading = setTimeout(notify, 5000);
}
