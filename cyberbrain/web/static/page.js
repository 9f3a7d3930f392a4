// What every page shares: shortcuts, and sending a decision only once.

import { closeDrawers, mayDropTyping } from "./forms.js";

// Longer than a double click, so that its second half cannot decide what the next page shows.
const SETTLING_MS = 600;

let sending = false;
let settling;

/** Whether a key press is a shortcut, rather than typing or the browser's own. */
export function isShortcut(event) {
  const typing = event.target.closest("textarea, select, input:not([type=checkbox])");
  const editing = document.querySelector(".drawer:not([hidden])");
  return !(typing || editing || sending || event.ctrlKey || event.metaKey || event.altKey);
}

/** Hold off decisions for a moment. Each try meanwhile starts the wait again. */
function settle() {
  clearTimeout(settling);
  settling = setTimeout(() => document.body.toggleAttribute("data-ready", true), SETTLING_MS);
}

function isReady() {
  return document.body.hasAttribute("data-ready");
}

function pressEnter(event) {
  const { target } = event;
  const isChord = event.ctrlKey || event.metaKey;
  // Left to the browser, Enter on a box would press the form's first button, which approves.
  if (target.matches("[type=checkbox], [type=radio]") && target.form.method === "post") {
    event.preventDefault();
    if (!target.closest(".drawer")) return;
  }
  if (isChord || (target.matches("[data-enter-submits]") && !event.shiftKey)) {
    event.preventDefault();
    target.form.requestSubmit();
  }
}

function pressShortcut(event) {
  // Shift, not Caps Lock, turns a decision on one candidate into one on all that are ticked.
  const pressed = event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
  const control = document.querySelector(`[data-key="${CSS.escape(pressed)}"]`);
  if (!control || control.closest("[inert]")) return;
  event.preventDefault();
  if (!control.matches("button")) control.focus();
  else if (isReady() || !control.form) control.click();
  else settle();
}

document.addEventListener("keydown", (event) => {
  // While an input method is composing, Enter and Escape are its own.
  if (event.isComposing || event.keyCode === 229) return;
  const { key, target } = event;
  if (key === "Escape") {
    if (closeDrawers()) target.blur();
  } else if (key === "Enter" && target.matches("textarea, input, select") && target.form) {
    pressEnter(event);
  } else if (isShortcut(event) && !event.repeat) {
    pressShortcut(event);
  }
});

document.addEventListener("pointerdown", () => isReady() || settle());

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-submits]")) target.form.requestSubmit();
});

document.addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (sending || !mayDropTyping(event.target)) return event.preventDefault();
  sending = true;
  sessionStorage.setItem("decided", "");
  document.body.ariaBusy = "true";
});

window.addEventListener("pageshow", () => {
  sending = false;
  document.body.ariaBusy = null;
  const followsDecision = sessionStorage.getItem("decided") !== null;
  sessionStorage.removeItem("decided");
  document.body.toggleAttribute("data-ready", !followsDecision);
  if (followsDecision) settle();
});
