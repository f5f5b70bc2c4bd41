import { hostname } from "node:os";
import { AgentClient } from "../../agent/client.ts";
import {
  credentialsPath,
  forgetServer,
  type Server,
  serverUrl,
  storedServer,
  storeServer,
} from "../../agent/credentials.ts";
import { callApi, ServerError } from "../../agent/http.ts";
import { pollWhileWaiting } from "../../agent/poll.ts";
import { Collected, Pairing } from "../../core/agent-api.ts";
import { oneLine } from "../../core/text.ts";
import { describeError } from "../../github/errors.ts";
import { paint, plain, printNotice } from "./print.ts";

export async function login(url: string, name = hostname()): Promise<void> {
  const { server, login } = await pair(serverUrl(url), oneLine(name, 49) || "unnamed");
  const replaced = readableKey();
  storeServer(process.env, server);
  console.log(plain(`Paired as ${login}. The key is in ${credentialsPath(process.env)}.`));
  console.log("To set up your coding agent, run: kotharo init");
  if (replaced) await revoke(replaced).catch((error: unknown) => printNotice((error as Error).message));
  noteKeyInEnvironment();
}

export async function logout(): Promise<void> {
  const server = readableKey();
  forgetServer(process.env);
  if (server) await revoke(server);
  console.log(server ? "The agent key is revoked, and removed from this machine." : "No agent key is stored here.");
  noteKeyInEnvironment();
}

/** Asks the server for an agent key, and waits until a person has confirmed on its page. */
async function pair(url: string, machine: string): Promise<{ server: Server; login: string }> {
  const post = { method: "POST", timeoutMs: 40_000 } as const;
  const pairing = await callApi(url, { ...post, path: "/pairings", body: { machine } }, Pairing);
  console.log(`Open ${plain(pairing.url)}`);
  console.log(`Sign in there, and confirm if it shows the code ${paint("bold", pairing.code)}.`);
  const collected = await pollWhileWaiting(
    () => callApi(url, { ...post, path: "/pairings/collect", body: { secret: pairing.secret } }, Collected),
    { timeoutMs: pairing.expiresInSeconds * 1000 },
  );
  if (collected.state === "paired") return { server: { url, key: collected.key }, login: collected.login };
  throw new Error(`Nobody confirmed in time. Run it again: kotharo login ${url}`);
}

/** A damaged key file must not stop `login` and `logout`, which repair it. */
function readableKey(): Server | undefined {
  try {
    return storedServer(process.env);
  } catch {
    return undefined;
  }
}

async function revoke(server: Server): Promise<void> {
  await new AgentClient(server, { timeoutMs: 10_000 }).revokeKey().catch((error: unknown) => {
    if (error instanceof ServerError && error.status === 401) return;
    throw new Error(
      `The old key is gone from this machine, but still valid. Revoke it on the Passkeys page of ${server.url}.\n${describeError(error)}`,
    );
  });
}

function noteKeyInEnvironment(): void {
  if (process.env.KOTHARO_KEY?.trim()) printNotice("KOTHARO_KEY is set, and commands use that key until you unset it.");
}
