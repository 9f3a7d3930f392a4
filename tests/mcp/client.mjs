// Drives the loop with the official TypeScript client, and prints what it saw.
// Usage: node client.mjs SDK_FOLDER ROOT_FOLDER COMMAND...
import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const [sdk, root, command, ...args] = process.argv.slice(2);
const require = createRequire(`${sdk}/package.json`);
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const { ListRootsRequestSchema } = require("@modelcontextprotocol/sdk/types.js");

const client = new Client({ name: "gemini-cli-mcp-client", version: "1" }, { capabilities: { roots: {} } });
client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: pathToFileURL(root).href }] }));
await client.connect(new StdioClientTransport({ command, args: [...args, "mcp"], env: process.env }));
await client.listTools(); // From here on, the client checks each result against its schema.
const call = async (name, input) => (await client.callTool({ name, arguments: input })).structuredContent;

const proposed = await call("propose", {
  summary: "Deploys need the VPN.",
  triggers: ["deploy"],
  provides: ["deploy access"],
  project: ".",
});
execFileSync(command, [...args, "approve", proposed.candidate, "--yes"]);
const seen = {
  proposed,
  catalog: await call("catalog", { task: "deploy" }),
  context: await call("context", { task: "deploy" }),
  recall: await call("recall_brain", { query: "VPN" }),
  read: await call("read", { ids: [proposed.id] }),
  plan: await call("plan", { goals: ["deploy access"] }),
};
client.setRequestHandler(ListRootsRequestSchema, () => {
  throw new Error("No workspace is open.");
});
seen.rootless = await call("catalog", { task: "deploy" });
await client.close();
console.log(JSON.stringify(seen));
