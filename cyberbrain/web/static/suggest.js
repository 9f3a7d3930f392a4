// Offers the tags, agents and projects in use to any field that takes them.

const FIELDS = { tags: "tags", agents: "agents", agent: "agents", projects: "projects", project: "projects" };
const MOST_OFFERED = 12;
const offers = document.getElementById("suggestions");
let known;

async function offer({ target: input }) {
  if (!input.matches?.("input")) return;
  const field = FIELDS[input.dataset.suggests ?? input.name];
  if (!field) return input.removeAttribute("list");
  input.setAttribute("list", offers.id);
  known ??= fetch(offers.dataset.source).then((response) => (response.ok ? response.json() : {}));
  const names = (await known)[field] ?? [];
  // A browser completes the whole value, so each offer repeats the names before the last comma.
  const [, before, typed] = input.value.match(/^(.*[,，、;；]\s*)?#?(.*)$/);
  const taken = (before ?? "").toLowerCase().split(/\s*[,，、;；]\s*/);
  const fitting = names.filter(
    (name) => name.toLowerCase().includes(typed.toLowerCase()) && !taken.includes(name.toLowerCase()),
  );
  offers.replaceChildren(...fitting.slice(0, MOST_OFFERED).map((name) => new Option("", (before ?? "") + name)));
}

document.addEventListener("focusin", offer);
document.addEventListener("input", offer);
