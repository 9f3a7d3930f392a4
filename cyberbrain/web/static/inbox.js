// Moves through the candidates by replacing only the pane.

import { mayDropTyping } from "./forms.js";
import { tick } from "./inbox_ticks.js";
import { isShortcut } from "./page.js";

const pane = document.getElementById("pane");
const rows = [...document.querySelectorAll(".candidate")];
let current = rows.find((row) => row.ariaCurrent);

async function open(row) {
  if (!mayDropTyping()) return;
  current.ariaCurrent = null;
  current = row;
  row.ariaCurrent = "true";
  row.scrollIntoView({ block: "nearest" });
  // Until the new one is shown, no key may decide the old one.
  pane.inert = true;
  const link = row.querySelector("a");
  const html = await fetch(link.dataset.pane)
    .then((response) => (response.ok ? response.text() : null))
    .catch(() => null);
  if (row !== current) return;
  if (html === null) return location.assign(link.href);
  pane.innerHTML = html;
  pane.inert = false;
  history.replaceState(history.state, "", link.href);
  if (pane.getBoundingClientRect().top < 0) pane.scrollIntoView();
}

function move(step) {
  const row = rows[rows.indexOf(current) + step];
  if (row) open(row);
  else document.querySelector(step > 0 ? "[rel=next]" : "[rel=prev]")?.click();
}

for (const row of rows) {
  row.querySelector("a").addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    open(row);
  });
}

document.addEventListener("keydown", (event) => {
  if (!isShortcut(event)) return;
  const step = { j: 1, k: -1 }[event.key.toLowerCase()];
  if (step) {
    document.activeElement.blur();
    move(step);
  } else if (event.key === " " && !event.target.matches("button, input, summary")) {
    event.preventDefault();
    const box = current.querySelector("input");
    tick([box], !box.checked);
  }
});

const list = current.parentElement;
list.scrollTop = current.offsetTop - list.offsetTop - list.clientHeight / 2;
