import type { MiddlewareHandler } from "hono";
import { atLeast, type Person } from "../../core/approval/person.ts";
import type { Repo } from "../../core/repo.ts";
import type { RepoContext } from "../../engine/context.ts";
import { People } from "../../engine/people.ts";
import { type AgentKey, findKey, hashSecret, noteKeyUse } from "../../store/agent-keys.ts";
import { setKnownWriter } from "../../store/known-writers.ts";
import { renameOwner } from "../../store/owners.ts";
import { findActiveRepoNamed } from "../../store/repos.ts";
import { refuse, type Visit, type WebEnv } from "../context.ts";

export const NO_ACCESS = {
  404: "It does not exist, the app does not work there, or the key's person cannot write there.",
};

/** Only the bearer key counts. A browser's session never opens the API. */
export const withKey: MiddlewareHandler<WebEnv> = async (c, next) => {
  const [, given = ""] = c.req.header("authorization")?.match(/^bearer +(\S+)$/i) ?? [];
  const key = await requireKey(c, hashSecret(given));
  await noteKeyUse(c.var.services.store.db, key);
  c.set("key", key);
  await next();
};

export async function requireKey(c: Visit, id: string): Promise<AgentKey> {
  const key = await findKey(c.var.services.store.db, id);
  if (key) return key;
  c.header("www-authenticate", "Bearer");
  const { publicUrl } = c.var.services.config;
  refuse(401, `The agent key is missing, unknown, revoked or expired. To get one, run: kotharo login ${publicUrl}`);
}

export function byKey(c: Visit): string {
  return c.var.key.id;
}

/** A repo in which the key's person has write access now. */
export interface Writable {
  context: RepoContext;
  person: Person;
}

/** The repo that the path names. */
export async function writableRepo(c: Visit): Promise<Writable> {
  const { owner = "", repo = "" } = c.req.param() as Record<string, string>;
  const isName = /^[\w.-]{1,100}$/.test(owner) && /^[\w.-]{1,100}$/.test(repo);
  const found = isName ? await findActiveRepoNamed(c.var.services.store.db, owner, repo) : undefined;
  return requireWriteAccess(c, found ?? refuseAccess(c));
}

/** Asks GitHub whether the key's owner can write. Goes by account id, since a login can pass to someone else. */
export async function requireWriteAccess(c: Visit, repo: Repo): Promise<Writable> {
  const { services, key } = c.var;
  const { db } = services.store;
  const api = await services.github.asInstallation(repo.installationId, "live");
  const stored = { id: key.user_id, login: key.login, bot: false };
  const { role, logins: [login = key.login] = [] } = await new People(api, repo).standing(stored, []);
  const person = { ...stored, login };
  if (login !== key.login) await renameOwner(db, "agent_keys", person);
  await setKnownWriter(db, repo, person.id, atLeast(role, "write"));
  return atLeast(role, "write") ? { context: { ...services, api, repo }, person } : refuseAccess(c);
}

/** One refusal for both "no access" and "does not exist", so that a key learns nothing about other repos. */
export function refuseAccess(c: Visit): never {
  refuse(
    404,
    `Kotharo knows no such repo or request in which ${c.var.key.login} has write access. Check the name, that the app is installed there, and their access.`,
  );
}
