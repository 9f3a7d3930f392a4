// Translates a script's messages, from the part of the catalogue that the page carries.

const messages = JSON.parse(document.getElementById("messages").textContent);

function fill(message, values) {
  return message.replace(/%\((\w+)\)s/g, (_match, name) => values[name].toLocaleString("en"));
}

export function _(message, values = {}) {
  return fill(messages[message] ?? message, values);
}

export function ngettext(singular, plural, num, values = {}) {
  const forms = messages[singular] ?? [singular, plural];
  return fill(num === 1 ? forms[0] : forms.at(-1), { num, ...values });
}
