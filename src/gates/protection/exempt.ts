import type { Api } from "../../github/api.ts";
import { type BypassActor, findBypassActor } from "../../github/rulesets.ts";
import { selects } from "../../policy/match.ts";
import type { Config } from "../../service/config.ts";
import { type Slot, slot } from "../../store/memory.ts";
import type { Repo } from "../../store/repos.ts";
import type { Db } from "../../store/store.ts";
import { DAY_MS } from "../refs/facts.ts";

interface Resolved {
  names: string[];
  at: number;
  actors: BypassActor[];
}

export function isExemptEnvironment({ exemptEnvironments }: Config, name: string): boolean {
  return selects(exemptEnvironments, [name]);
}

/** The entries of `KOTHARO_EXEMPT` that can apply under one owner: app slugs, and that owner's teams as `org/team`. */
export function exemptNames({ exempt }: Config, owner: string): string[] {
  return [...new Set(exempt)].filter((name) => !name.includes("/") || name.startsWith(`${owner.toLowerCase()}/`));
}

async function resolveExempt(api: Api, names: string[]): Promise<BypassActor[]> {
  const actors = await Promise.all(names.map((name) => findBypassActor(api, name)));
  return actors.filter((actor) => actor !== undefined);
}

/** The actors as GitHub last named and took them, unless that was over a day ago or for other names. */
export async function keptExempt(db: Db, repo: Repo, names: string[], now: number): Promise<BypassActor[] | undefined> {
  const kept = await resolved(repo).get(db);
  return kept?.names.join() === names.join() && now - kept.at < DAY_MS ? kept.actors : undefined;
}

/** Who may bypass the branch ruleset. Asked of GitHub once a day for each installation. */
export async function exemptActors(db: Db, api: Api, config: Config, repo: Repo): Promise<BypassActor[]> {
  const names = exemptNames(config, repo.owner);
  const kept = await keptExempt(db, repo, names, api.now());
  if (kept) return kept;
  const actors = await resolveExempt(api, names);
  await resolved(repo).set(db, { names, at: api.now(), actors });
  return actors;
}

/** Drops the actors that GitHub would not take, until the list is next read. */
export async function keepOnlyExempt(db: Db, repo: Repo, actors: BypassActor[]): Promise<void> {
  const kept = await resolved(repo).get(db);
  if (kept) await resolved(repo).set(db, { ...kept, actors });
}

function resolved(repo: Repo): Slot<Resolved> {
  return slot(`installation:${repo.installationId}`, "exempt");
}
