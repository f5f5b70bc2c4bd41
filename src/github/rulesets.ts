import { z } from "zod";
import type { RepoName } from "../core/repo.ts";
import { at } from "./address.ts";
import type { RestApi } from "./api.ts";
import { isRefusal, needsUpgrade, orAbsent, tolerate } from "./errors.ts";

export const BypassActor = z.object({
  actor_id: z.number().nullable().optional(),
  actor_type: z.string(),
  bypass_mode: z.string().optional(),
});
export type BypassActor = z.infer<typeof BypassActor>;

export interface Rule {
  type: string;
  parameters?: Record<string, unknown>;
}

/** Field values are GitHub's own, since an admin compares them with GitHub's settings pages. */
export interface Ruleset {
  name: string;
  target: string;
  enforcement: string;
  include: string[];
  exclude: string[];
  rules: Rule[];
  bypass: BypassActor[];
}

export interface SavedRuleset extends Ruleset {
  id: number;
}

interface RulesetReply {
  id: number;
  name: string;
  target?: string;
  enforcement: string;
  conditions?: { ref_name?: { include?: string[]; exclude?: string[] } } | null;
  rules?: Rule[];
  bypass_actors?: BypassActor[];
}

/** The repo's own rulesets, without its org's. Undefined where the owner's plan has none. */
export async function listRulesets(
  { rest }: RestApi,
  repo: RepoName,
): Promise<{ id: number; name: string }[] | undefined> {
  const parameters = { ...at(repo), includes_parents: false, per_page: 100 };
  const all = await tolerate(rest.paginate(rest.repos.getRepoRulesets, parameters), needsUpgrade);
  return all
    ?.filter(({ source_type = "Repository" }) => source_type === "Repository")
    .map(({ id, name }) => ({ id, name }));
}

export async function readRuleset({ rest }: RestApi, repo: RepoName, id: number): Promise<SavedRuleset | undefined> {
  const reply = await orAbsent(rest.repos.getRepoRuleset({ ...at(repo), ruleset_id: id }));
  return reply && rulesetOf(reply.data);
}

/** Replaces the ruleset with this id, or makes a new one. Gives it as GitHub stored it. */
export async function saveRuleset(
  { rest }: RestApi,
  repo: RepoName,
  ruleset: Ruleset,
  id?: number,
): Promise<SavedRuleset> {
  const { name, target, enforcement, include, exclude, rules, bypass } = ruleset;
  const body = { name, target, enforcement, conditions: { ref_name: { include, exclude } }, rules };
  const route: string =
    id === undefined ? "POST /repos/{owner}/{repo}/rulesets" : "PUT /repos/{owner}/{repo}/rulesets/{ruleset_id}";
  const { data } = await rest.request(route, { ...at(repo), ruleset_id: id, ...body, bypass_actors: bypass });
  return rulesetOf(data);
}

export async function deleteRuleset({ rest }: RestApi, repo: RepoName, id: number): Promise<void> {
  await orAbsent(rest.repos.deleteRepoRuleset({ ...at(repo), ruleset_id: id }));
}

export function appActor(appId: number): BypassActor {
  return { actor_id: appId, actor_type: "Integration", bypass_mode: "always" };
}

/** `name` is an app's slug or id, or `org/team`. Undefined if GitHub has none, or hides it as it does a private app. */
export async function findBypassActor({ rest }: RestApi, name: string): Promise<BypassActor | undefined> {
  if (/^\d+$/.test(name)) return appActor(Number(name));
  const [org = "", team_slug] = name.split("/");
  const reply = team_slug
    ? await tolerate(rest.teams.getByName({ org, team_slug }), isRefusal)
    : await tolerate(rest.apps.getBySlug({ app_slug: name }), isRefusal);
  if (!reply?.data) return undefined;
  return { actor_id: reply.data.id, actor_type: team_slug ? "Team" : "Integration", bypass_mode: "always" };
}

export function rulesetOf(reply: RulesetReply): SavedRuleset {
  const { id, name, target, enforcement, conditions, rules, bypass_actors } = reply;
  return {
    id,
    name,
    target: target ?? "branch",
    enforcement,
    include: conditions?.ref_name?.include ?? [],
    exclude: conditions?.ref_name?.exclude ?? [],
    rules: rules ?? [],
    bypass: bypass_actors ?? [],
  };
}

/** Whether a person's token may edit the repo's rulesets. Undefined if it cannot see the repo. */
export async function isRepoAdmin({ rest }: RestApi, repo: RepoName): Promise<boolean | undefined> {
  const reply = await orAbsent(rest.repos.get(at(repo)));
  return reply && reply.data.permissions?.admin !== false;
}
