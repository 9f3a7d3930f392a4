// Shows what the memory or tag under the pointer, or in focus, is joined to.

import { panAndZoom } from "./viewport.js";

const net = document.getElementById("net");
const caption = document.getElementById("pointed");

function point({ target }) {
  const key = target.closest("[data-node]")?.dataset.node;
  const shape = [...net.querySelectorAll("a")].find((node) => node.dataset.node === key);
  const near = new Set(shape ? [key] : []);
  for (const line of net.querySelectorAll("path")) {
    const ends = [line.dataset.from, line.dataset.to];
    if (line.classList.toggle("near", ends.includes(key))) ends.forEach((end) => near.add(end));
  }
  for (const node of document.querySelectorAll("[data-node]")) {
    node.classList.toggle("near", near.has(node.dataset.node));
  }
  net.classList.toggle("pointing", Boolean(shape));
  caption.hidden = !shape;
  caption.textContent = shape?.ariaLabel;
}

if (net) {
  document.addEventListener("pointerover", point);
  document.addEventListener("focusin", point);
  panAndZoom(net, net.querySelector(".lit"));
}
