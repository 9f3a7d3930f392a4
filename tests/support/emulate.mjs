// Serves the `emulate` GitHub on loopback until standard input closes. See emulate.py.
import { pathToFileURL } from "node:url";

const [entry, port] = process.argv.slice(2);
const { createEmulator } = await import(pathToFileURL(entry));
await createEmulator({
  service: "github",
  hostname: "127.0.0.1",
  port: Number(port),
  baseUrl: `http://127.0.0.1:${port}`,
  seed: {
    tokens: { [process.env.EMULATE_TOKEN]: { login: "me" } },
    github: { users: [{ login: "me" }] },
  },
});
console.log("ready");
process.stdin.on("end", () => process.exit()).resume();
