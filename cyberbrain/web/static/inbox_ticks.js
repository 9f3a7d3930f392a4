// Ticks belong to candidates, not to rows: they outlast a reload, Back, a refusal or a decision.

import { _ } from "./i18n.js";

const form = document.querySelector("[data-ticks]");
const all = form.querySelector("[data-ticks-all]");
const label = form.querySelector("[data-ticked]");
const boxes = [...form.querySelectorAll("[name=candidate]")];
const remembered = [...boxes, ...form.querySelectorAll("[name=stays-on]")];
// The inbox starts with none ticked and a list with nearly all, so each has choices of its own.
const store = `ticks-${form.dataset.ticks}`;
const labelWithNone = label.textContent;

function keyOf(box) {
  return `${box.name} ${box.value}`;
}

function choices() {
  return JSON.parse(sessionStorage.getItem(store) ?? "{}");
}

export function tick(chosen, checked) {
  const saved = choices();
  for (const box of chosen) {
    box.checked = checked;
    saved[keyOf(box)] = checked;
  }
  sessionStorage.setItem(store, JSON.stringify(saved));
  showCount();
}

function showCount() {
  const count = boxes.filter((box) => box.checked).length;
  all.checked = count === boxes.length;
  all.indeterminate = count > 0 && !all.checked;
  label.textContent = count ? _("%(count)s ticked", { count }) : labelWithNone;
  for (const button of form.querySelectorAll("[data-needs-ticks]")) button.disabled = !count;
}

function restore() {
  // What this entry of the browser's history showed at first. Later arrivals start unticked.
  const seen = new Set(history.state?.seen ?? boxes.map((box) => box.value));
  history.replaceState({ seen: [...seen] }, "");
  const saved = choices();
  for (const box of remembered) {
    const isNew = box.name === "candidate" && !seen.has(box.value);
    box.checked = saved[keyOf(box)] ?? (box.defaultChecked && !isNew);
    if (isNew) box.closest("li").querySelector("[data-if-new]")?.removeAttribute("hidden");
  }
  showCount();
}

form.addEventListener("change", ({ target }) => {
  tick(target === all ? boxes : [target], target.checked);
});

// A browser that shows the page before this script runs lets a person choose already.
for (const box of remembered) {
  if (box.checked !== box.defaultChecked) tick([box], box.checked);
}
restore();
window.addEventListener("pageshow", restore);
