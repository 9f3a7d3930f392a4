// Written by `cyberbrain setup opencode`. It gives the model the memories that bear on each step.
import { execFile } from "node:child_process";

const COMMAND = __COMMAND__;

// OpenCode builds its system prompt anew for every request, so what was served is kept here.
const served = new Map();
const subAgents = new Set();

// Resolves to {text, holds, notice}, or to nothing if the hook has nothing to say or fails.
function hook(event, session, cwd, more = {}) {
  return new Promise((resolve) => {
    const done = (error, output) => resolve(error || !output.startsWith("{") ? {} : JSON.parse(output));
    const child = execFile(COMMAND[0], COMMAND.slice(1), { timeout: 10000 }, done);
    child.stdin?.on("error", () => {});
    const agent = subAgents.has(session) ? { agent_id: session } : {};
    const input = { hook_event_name: event, session_id: session, from_plugin: true, cwd };
    child.stdin?.end(JSON.stringify({ ...input, ...agent, ...more }));
  });
}

async function onPrompt(session, cwd, prompt) {
  // "start" makes the hook forget what it served: a resumed conversation has lost it.
  const earlier = served.get(session) ?? [(await hook("start", session, cwd)).text];
  const reply = await hook("prompt", session, cwd, { prompt });
  // A notice, such as that the brain is unreachable, is only true of the prompt that got it.
  const lasting = earlier.filter((text) => text?.includes("\n") || !served.has(session));
  served.set(session, [...lasting, reply.text].filter(Boolean));
  return reply;
}

async function onCompaction(session, cwd) {
  await hook("compact", session, cwd);
  served.set(session, [(await hook("start", session, cwd)).text].filter(Boolean));
}

export default {
  id: "cyberbrain",

  // OpenCode 1
  async server({ client, directory }) {
    const show = (reply) => {
      const body = { message: reply.notice, variant: "info" };
      if (reply.notice) client?.tui?.showToast({ body })?.catch?.(() => {});
      return reply;
    };
    const onTool = async (event, session, tool, args, more = {}) =>
      show(await hook(event, session, directory, { tool_name: tool, tool_input: args, ...more }));
    // A tool that fails by throwing has no output to add to, so this goes into the system prompt.
    let failure = Promise.resolve();
    const onFailure = async ({ sessionID, tool, state }) => {
      if (state.error?.includes("<cyberbrain-memories>")) return; // A call that we held.
      const { text } = await onTool("result", sessionID, tool, state.input, { error: state.error });
      if (text) served.set(sessionID, [...(served.get(sessionID) ?? []), text]);
    };
    return {
      "chat.message": async ({ sessionID }, { parts }) => {
        const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
        show(await onPrompt(sessionID, directory, typed.map((part) => part.text).join("\n")));
      },
      "tool.execute.before": async ({ sessionID, tool }, { args }) => {
        const { text, holds } = await onTool("command", sessionID, tool, args);
        if (holds) throw new Error(text);
      },
      "tool.execute.after": async ({ sessionID, tool, args }, result) => {
        const { output, content, isError, metadata } = result ?? {};
        const tool_response = { output, content, isError, exit_code: metadata?.exit };
        const { text } = await onTool("result", sessionID, tool, args, { tool_response });
        if (text && Array.isArray(content)) content.push({ type: "text", text });
        else if (text) result.output = `${output}\n\n${text}`;
      },
      "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
        await failure;
        system.push(...(served.get(sessionID) ?? []));
      },
      event: async ({ event }) => {
        const { sessionID: session, info, part } = event.properties ?? {};
        if (part?.type === "tool" && part.state?.status === "error") failure = onFailure(part);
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
