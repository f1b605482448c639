// Small helpers for the document. Text always goes in as text, never as markup.

export const $ = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function swatch(rgb) {
  const square = make("i");
  square.style.background = `rgb(${rgb})`;
  return square;
}

let fading;

export function say(text, wrong = false) {
  if (!text) return;
  Object.assign($("message"), { textContent: text, className: wrong ? "wrong" : "" });
  clearTimeout(fading);
  fading = setTimeout(() => ($("message").textContent = ""), wrong ? 12000 : 7000);
}

export function unpack(text, Kind) {
  return new Kind(Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer);
}

export function pack(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(new Error("that file cannot be read"));
    reader.readAsDataURL(blob);
  });
}

export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}
