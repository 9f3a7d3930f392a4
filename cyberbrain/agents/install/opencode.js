// Written by `cyberbrain setup opencode`. It gives the model the memories that bear on each prompt.
import { execFile } from "node:child_process";

const COMMAND = __COMMAND__;

// OpenCode builds its system prompt anew for every request, so what was served is kept here.
const served = new Map();
const subAgents = new Set();

function hook(event, session, cwd, prompt = "") {
  return new Promise((resolve) => {
    const done = (error, output) => resolve(error ? "" : output.trim());
    const child = execFile(COMMAND[0], COMMAND.slice(1), { timeout: 10000 }, done);
    child.stdin?.on("error", () => {});
    const agent = subAgents.has(session) ? { agent_id: session } : {};
    const input = { hook_event_name: event, session_id: session, ...agent, cwd, prompt };
    child.stdin?.end(JSON.stringify(input));
  });
}

async function onPrompt(session, cwd, prompt) {
  // "start" makes the hook forget what it served: a resumed conversation has lost it.
  const earlier = served.get(session) ?? [await hook("start", session, cwd)];
  const texts = [...earlier, await hook("prompt", session, cwd, prompt)];
  // A notice, such as that the brain is unreachable, is only true of the prompt that got it.
  const lasting = (text, index) => index === texts.length - 1 || text.includes("\n");
  served.set(session, texts.filter(lasting).filter(Boolean));
}

async function onCompaction(session, cwd) {
  await hook("compact", session, cwd);
  served.set(session, [await hook("start", session, cwd)].filter(Boolean));
}

export default {
  id: "cyberbrain",

  // OpenCode 1
  async server({ directory }) {
    return {
      "chat.message": async ({ sessionID }, { parts }) => {
        const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
        await onPrompt(sessionID, directory, typed.map((part) => part.text).join("\n"));
      },
      "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
        system.push(...(served.get(sessionID) ?? []));
      },
      event: async ({ event }) => {
        const { sessionID: session, info } = event.properties ?? {};
        if (event.type === "session.created" && info?.parentID) subAgents.add(info.id);
        if (event.type === "session.compacted") await onCompaction(session, directory);
        if (event.type === "session.idle") await hook("stop", session, directory);
      },
    };
  },

  // OpenCode 2
  async setup(context) {
    const directory = context.location?.directory;
    await context.session?.hook?.("prompt", (event) =>
      onPrompt(event.sessionID, directory, event.prompt?.text),
    );
    await context.session?.hook?.("context", (event) => {
      for (const text of served.get(event.sessionID) ?? []) event.system.push({ type: "text", text });
    });
  },
};
