import { spawn } from "node:child_process";
import { createHmac, generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import { CLI } from "../sandbox/app/build.ts";
import { freePort } from "../sandbox/app/replica.ts";
import { SHORT_LIVED } from "../setup/preloads.ts";
import { useStores } from "../store/stores.ts";
import { until } from "../until.ts";

export const PEM = String(
  generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "pem", type: "pkcs1" }),
);
export const CREDENTIALS = { APP_ID: "7", PRIVATE_KEY: PEM, WEBHOOK_SECRET: "the-secret" };

/** A push to a repo that the app has not heard of, so that it has to ask GitHub. */
const NEW_REPO = JSON.stringify({
  installation: { id: 1 },
  repository: { id: 1, node_id: "R_1", name: "shop", owner: { login: "acme" }, default_branch: "main" },
  sender: { id: 1, login: "writer", type: "User" },
  ref: "refs/heads/main",
  before: "a".repeat(40),
  after: "b".repeat(40),
  forced: false,
  commits: [],
});

/** Runs `kotharo` as a process of its own, each test in an empty folder, with nothing but `github` to call. */
export function useServers() {
  const stores = useStores();

  async function listen(handler?: RequestListener) {
    const server = createServer(handler);
    await once(server.listen(0, "127.0.0.1"), "listening");
    const { port } = server.address() as { port: number };
    const close = () => void server.close().closeAllConnections();
    stores.atEnd(close);
    return { port, url: `http://127.0.0.1:${port}`, close };
  }

  function run(args: string[], env: object, cwd = stores.folder()) {
    const child = spawn(process.execPath, [CLI, ...args], { cwd, env: { NODE_OPTIONS: SHORT_LIVED, ...env } });
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
    const ended = once(child, "close").then(([code]) => ({ code, output }));
    const stop = (signal: NodeJS.Signals) => {
      child.kill(signal);
      return ended;
    };
    stores.atEnd(() => stop("SIGKILL"));
    return { cwd, ended, stop, output: () => output, hasEnded: () => child.exitCode !== null };
  }

  /** By default, GitHub is down. */
  async function serve(env: object, options: { cwd?: string; port?: number; github?: RequestListener } = {}) {
    const github = await listen(options.github ?? ((_, response) => response.writeHead(503).end()));
    const port = options.port ?? (await freePort());
    const url = `http://127.0.0.1:${port}`;
    const place = { HOST: "127.0.0.1", PORT: port, KOTHARO_URL: url, KOTHARO_API_URL: github.url, LOG_FORMAT: "json" };
    const server = run(["serve"], { ...place, ...env }, options.cwd);
    const get = (path: string, init?: RequestInit) => fetch(new URL(path, url), { redirect: "manual", ...init });
    await until(() => server.output().includes(url) || server.hasEnded());
    if (server.hasEnded()) throw new Error((await server.ended).output);

    async function deliver({ body = NEW_REPO, secret = "the-secret", ...rest } = {}) {
      const headers = {
        "x-github-delivery": randomUUID(),
        "x-github-event": "push",
        "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`,
        ...rest,
      };
      return (await get("/api/github/webhooks", { method: "POST", headers, body })).status;
    }
    return { ...server, url, githubUrl: github.url, get, deliver };
  }

  return { ...stores, listen, run, serve };
}
