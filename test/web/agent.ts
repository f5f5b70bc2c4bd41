import { join } from "node:path";
import { loadEnvironment } from "../../src/service/environment.ts";
import { withStore } from "../../src/service/storage.ts";
import { createKey } from "../../src/store/agent-keys.ts";
import type { Store } from "../../src/store/store.ts";
import { found } from "../sandbox/model/errors.ts";
import { send } from "../scenarios/harness/http.ts";
import type { World } from "../scenarios/harness/world.ts";
import { Client } from "./client.ts";

/** Opens the app's database beside it, as an operator's command does. */
export function inStore<T>(world: World, work: (store: Store) => Promise<T>): Promise<T> {
  return withStore(work, loadEnvironment(world.appEnv, join(world.hub.dir, ".env")));
}

/** What `kotharo keys create` prints, without the cost of its process. */
export function agentKey(world: World, login: string, name = "Test"): Promise<string> {
  const { id } = found(world.hub.account(login));
  return inStore(world, ({ db }) => createKey(db, { id, login }, name, "from the operator"));
}

/** Calls the API with a key. */
export function apiOf(world: World, key?: string) {
  return (method: string, path: string, body?: unknown) => send(method, `${world.app}/api/v1${path}`, body, key);
}

/** Signs in and confirms the link that `kotharo login` printed, with the box unticked. */
export async function confirmPairing(world: World, url: string, login: string) {
  const browser = await new Client(world.app).signIn(login);
  await browser.send(url);
  return browser.post(url);
}
