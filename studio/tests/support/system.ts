import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";

export const ROOT = join(import.meta.dirname, "../../..");
export const EXAMPLES = join(ROOT, "examples/documents");
export const NOTICE = "How much notice is needed to terminate the Harbourline agreement?";

/** Starts a program, and gives the first match of a pattern in what it prints. */
export async function started(command: string, options: string[], env: NodeJS.ProcessEnv, ready: RegExp) {
  const child = spawn(command, options, { env, cwd: ROOT, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(child, "exit");
  const stop = async () => void (await (child.kill(), exited));
  for await (const line of createInterface(child.stdout)) {
    const match = ready.exec(line);
    if (match) return { match, stop };
  }
  throw new Error(`${command} ended before it was ready.`);
}

/** A real `citebus up`, on free ports and a data folder of its own. */
export async function startSystem(settings: Record<string, string> = {}) {
  const folder = await mkdtemp(join(tmpdir(), "citebus-studio-"));
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(CITEBUS|OTEL)_/.test(name))),
    CITEBUS_DATA_DIR: folder,
    CITEBUS_GRPC_PORT: "0",
    CITEBUS_HTTP_PORT: "0",
    CITEBUS_TRACE_URL: "http://127.0.0.1:16686/trace/{trace_id}",
    CITEBUS_RESEARCH__PUBLIC_APIS: "false",
    ...settings,
  };
  const start = (port = "0") => started("citebus", ["up"], { ...env, CITEBUS_HTTP_PORT: port }, /Studio +(\S+)/);
  let up = await start();
  const url = up.match[1] as string;
  // The link holds the key only when it is printed on a terminal.
  const key = (await readFile(join(folder, "admin.key"), "utf8")).trim();
  const link = `${url}#token=${key}`;

  async function rpc<T>(name: string, body: object = {}): Promise<T> {
    const response = await fetch(`${url}citebus.v1.${name}`, {
      method: "POST",
      headers: { authorization: `Bearer ${key}` },
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(await response.text());
    return (await response.json()) as T;
  }
  return {
    link,
    url,
    env,
    rpc,
    cli: (...options: string[]) => promisify(execFile)("citebus", options, { env }),
    async restart() {
      await up.stop();
      up = await start(new URL(url).port);
    },
    async stop() {
      await up.stop();
      await rm(folder, { recursive: true });
    },
  };
}

export type System = Awaited<ReturnType<typeof startSystem>>;
