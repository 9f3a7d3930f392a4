// Ticking memories in the list, and the menu of what to do with them.

import { _ } from "./i18n.js";

const form = document.getElementById("selection");
const all = document.getElementById("select-all");
const boxes = [...document.querySelectorAll("[name=memory]")];
let lastTicked = null;

function refresh() {
  const count = boxes.filter((box) => box.checked).length;
  all.checked = count > 0 && count === boxes.length;
  all.indeterminate = count > 0 && !all.checked;
  document.getElementById("selected").textContent = count
    ? _("%(count)s ticked", { count })
    : _("Tick all on this page");
  document.getElementById("bulk").hidden = !count;
  form.querySelector("#bulk button").textContent = _("Apply to %(count)s", { count });
  const { action, value } = form.elements;
  const hint = action.selectedOptions[0].dataset.hint;
  value.hidden = value.disabled = !hint;
  value.placeholder = hint ?? "";
  value.dataset.suggests = action.value.split("-").at(-1);
}

function tickRange({ target, shiftKey }) {
  const position = boxes.indexOf(target);
  if (position < 0) return;
  if (shiftKey && lastTicked !== null) {
    const range = boxes.slice(Math.min(position, lastTicked), Math.max(position, lastTicked) + 1);
    for (const box of range) box.checked = target.checked;
  }
  lastTicked = position;
}

if (form) {
  all.addEventListener("input", () => boxes.forEach((box) => (box.checked = all.checked)));
  form.addEventListener("click", tickRange);
  form.addEventListener("change", refresh);
  refresh();
}
