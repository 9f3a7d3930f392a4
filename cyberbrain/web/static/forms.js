// Typed text is never dropped unasked, and once dropped it is never saved.

import { _ } from "./i18n.js";

const TYPED_FORMS = "form:is(.drawer *, [data-typed], :has([name^=was-]))";
const FIELDS = "textarea, select, input:not([type=hidden])";

let isLeaving = false;

/** Return what a field held before any typing. After a refusal, that is not its default. */
function original(field) {
  const was = field.form.elements[`was-${field.name}`];
  return was ? was.value : "";
}

function current(field) {
  if (field.type !== "checkbox") return field.value;
  return field.checked ? field.value : "";
}

function hasTyping(form) {
  return [...form.querySelectorAll(FIELDS)].some((field) => current(field) !== original(field));
}

function dropTyping(form) {
  for (const field of form.querySelectorAll(FIELDS)) {
    if (field.type === "checkbox") field.checked = original(field) !== "";
    else field.value = original(field);
    field.ariaInvalid = null;
  }
}

function typedForms() {
  return [...document.querySelectorAll(TYPED_FORMS)].filter(hasTyping);
}

function dropIfAgreed(forms) {
  if (forms.length && !confirm(_("What you have typed has not been saved. Drop it?"))) return false;
  forms.forEach(dropTyping);
  return true;
}

/** Ask before anything typed is lost, other than in the form being sent. Returns the answer. */
export function mayDropTyping(sent = null) {
  const isAgreed = dropIfAgreed(typedForms().filter((form) => form !== sent));
  isLeaving = isAgreed && sent !== null;
  return isAgreed;
}

/** Close the open drawer, unless the person wants to keep what is typed in it. */
export function closeDrawers() {
  if (!dropIfAgreed(typedForms().filter((form) => form.closest(".drawer")))) return false;
  for (const drawer of document.querySelectorAll(".drawer")) drawer.hidden = true;
  return true;
}

function openDrawer(drawer) {
  if (drawer.hidden && !closeDrawers()) return;
  drawer.hidden = false;
  drawer.querySelector(FIELDS).focus();
}

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-opens]");
  if (opener) openDrawer(document.getElementById(opener.dataset.opens));
  if (target.closest("[data-closes]")) {
    dropTyping(target.closest("form"));
    closeDrawers();
  }
});

window.addEventListener("beforeunload", (event) => {
  if (!isLeaving && typedForms().length) event.preventDefault();
});

window.addEventListener("pageshow", () => {
  isLeaving = false;
});
