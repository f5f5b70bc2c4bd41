import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";

// The hook loads this file before every command, so it imports nothing but Node's own modules.

/** A Kotharo server and the agent key that it issued. The two never travel apart. */
export interface Server {
  url: string;
  key: string;
}

type Env = Record<string, string | undefined>;

/** The server from `KOTHARO_URL` and `KOTHARO_KEY`, else from `kotharo login`. Throws if either is half set up. */
export function findServer(env: Env): Server | undefined {
  const [url, key] = [env.KOTHARO_URL?.trim(), env.KOTHARO_KEY?.trim()];
  if (key) {
    if (!url) throw new Error("KOTHARO_KEY is set without KOTHARO_URL. Set that to the server that issued the key.");
    if (!isKey(key)) throw new Error("KOTHARO_KEY has a space or an unusual character in it. Copy the key again.");
    return { url: serverUrl(url), key };
  }
  const stored = storedServer(env);
  if (stored && url && serverUrl(url) !== stored.url) {
    throw new Error(
      `KOTHARO_URL is ${serverUrl(url)}, but the stored key is for ${stored.url} and is sent nowhere else. Unset KOTHARO_URL, or set KOTHARO_KEY too.`,
    );
  }
  return stored;
}

/** A server's address as typed, in one spelling. Only this machine may be reached without TLS. */
export function serverUrl(typed: string): string {
  const text = typed.includes("://") ? typed.trim() : `https://${typed.trim()}`;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  const isLoopback = /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url?.hostname ?? "");
  const isSecure = url?.protocol === "https:" || (url?.protocol === "http:" && isLoopback);
  if (!isSecure || url.username || url.password) {
    throw new Error(
      "The server's address must look like https://kotharo.example.com. Plain http:// works only for localhost.",
    );
  }
  return url.origin + url.pathname.replace(/\/+$/, "");
}

export function credentialsPath({ XDG_CONFIG_HOME, HOME }: Env): string {
  const folder = XDG_CONFIG_HOME && isAbsolute(XDG_CONFIG_HOME) ? XDG_CONFIG_HOME : join(HOME || homedir(), ".config");
  return join(folder, "kotharo", "credentials.json");
}

/** What `kotharo login` stored. */
export function storedServer(env: Env): Server | undefined {
  const path = credentialsPath(env);
  try {
    const { url, key } = JSON.parse(readFileSync(path, "utf8").trim()) as Record<string, unknown>;
    if (typeof url === "string" && typeof key === "string" && isKey(key)) return { url: serverUrl(url), key };
  } catch (error) {
    // Any other error is not passed on, because a JSON error quotes the file, and so the key.
    if (["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
  }
  throw new Error(`The agent key in ${path} cannot be read. Run: kotharo login <url>`);
}

/** The file is readable only by its user from the moment that it exists. */
export function storeServer(env: Env, server: Server): void {
  const path = credentialsPath(env);
  const temporary = `${path}.${process.pid}.tmp`;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    writeFileSync(temporary, `${JSON.stringify(server, null, 2)}\n`, { flag: "wx", mode: 0o600, flush: true });
    renameSync(temporary, path);
  } finally {
    rmSync(temporary, { force: true });
  }
}

export function forgetServer(env: Env): void {
  rmSync(credentialsPath(env), { force: true });
}

function isKey(text: string): boolean {
  return /^[!-~]+$/.test(text);
}
