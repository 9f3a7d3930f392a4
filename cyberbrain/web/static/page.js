// What every page shares: shortcuts, drawers, ticking, and sending a decision only once.

import { _ } from "./i18n.js";

let sending = false;

/** Whether a key press is a shortcut, rather than typing or the browser's own. */
export function isShortcut(event) {
  const typing = event.target.closest("textarea, select, input:not([type=checkbox])");
  const editing = document.querySelector(".drawer:not([hidden])");
  return !(typing || editing || sending || event.ctrlKey || event.metaKey || event.altKey);
}

export function countTicks(form) {
  const boxes = [...form.querySelectorAll("[type=checkbox][name=candidate]")];
  const count = boxes.filter((box) => box.checked).length;
  const all = form.querySelector("[data-ticks-all]");
  all.checked = count === boxes.length;
  all.indeterminate = count > 0 && !all.checked;
  const label = form.querySelector("[data-ticked]");
  label.dataset.ticked ||= label.textContent;
  label.textContent = count ? _("%(count)s ticked", { count }) : label.dataset.ticked;
  for (const button of form.querySelectorAll("[data-needs-ticks]")) button.disabled = !count;
}

function openDrawer(id) {
  for (const drawer of document.querySelectorAll(".drawer")) drawer.hidden = drawer.id !== id;
  document.getElementById(id)?.querySelector("textarea, input:not([type=hidden])").focus();
}

document.addEventListener("keydown", (event) => {
  // While an input method is composing, Enter and Escape are its own.
  if (event.isComposing || event.keyCode === 229) return;
  const { key, target } = event;
  const plainEnter = target.matches("[data-enter-submits]") && !event.shiftKey;
  if (key === "Escape") {
    target.blur();
    openDrawer(null);
  } else if (key === "Enter" && target.matches("textarea, input, select") && target.form) {
    if (!(plainEnter || event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    target.form.requestSubmit();
  } else if (isShortcut(event) && !event.repeat) {
    // Shift, not Caps Lock, turns a decision on one candidate into one on all that are ticked.
    const pressed = event.shiftKey ? key.toUpperCase() : key.toLowerCase();
    const control = document.querySelector(`[data-key="${CSS.escape(pressed)}"]`);
    if (!control || control.closest("[inert]")) return;
    event.preventDefault();
    if (control.matches("button")) control.click();
    else control.focus();
  }
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-opens], [data-closes]");
  if (button) openDrawer(button.dataset.opens);
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-submits]")) target.form.requestSubmit();
  if (target.matches("[data-ticks-all]")) {
    for (const box of target.form.querySelectorAll("[name=candidate]")) box.checked = target.checked;
  }
  if (target.matches("[data-ticks-all], [name=candidate]")) countTicks(target.form);
});

document.addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (sending) event.preventDefault();
  sending = true;
  document.body.ariaBusy = "true";
});

window.addEventListener("pageshow", () => {
  sending = false;
  document.body.ariaBusy = null;
  const all = document.querySelector("[data-ticks-all]");
  if (all) countTicks(all.form);
});
