import type { Person } from "../../../core/approval/person.ts";
import type { Allowance } from "../../../core/approval/request.ts";
import { type ChangedFile, changedPaths, touching } from "../../../core/changes/changed-file.ts";
import type { GrantKindName } from "../../../core/policy/actions.ts";
import { pathGlobs } from "../../../core/policy/glob.ts";
import { selects } from "../../../core/policy/match.ts";
import { isSameSwap, type Move, shortName } from "../../../core/refs.ts";
import { codeList } from "../../../core/text.ts";
import { DAY_MS } from "../../../core/time.ts";
import type { PolicyContext } from "../../../engine/context.ts";
import type { GateContext } from "../../../engine/gate.ts";
import { isTeamMember } from "../../../github/access.ts";
import { listMoves } from "../../../github/ref-history.ts";
import { wasFrozenAt } from "../freezes.ts";
import { settingsPaths } from "../impact/settings-files.ts";
import { grantsInForce, whyBarred } from "./in-force.ts";
import { KINDS } from "./kinds/index.ts";
import { grantsAround } from "./table.ts";
import { appliesTo, expiryUnder, type Grant, type Grantee } from "./terms.ts";

/** A push, merge, ref change or deploy that a grant might cover. */
export interface Deed {
  kind: GrantKindName;
  /** The branch, tag or environment. */
  name: string;
  /** Missing if GitHub does not say. Only a grant to anyone covers that. */
  by?: Person;
}

/** GitHub redelivers no older webhook. */
const LATEST_NEWS_MS = 7 * DAY_MS;

/** The grants in force that cover a deed, apart from its paths. */
export async function grantsCovering(context: PolicyContext, deed: Deed): Promise<Grant[]> {
  return matching(context, await grantsInForce(context.store.db, context, context.api.now()), deed);
}

/**
 * The grants that covered a move when it was made. A grant or a freeze may have begun or ended before the app hears of
 * it, so the time comes from GitHub's activity log. What that lacks, as it does tags, is taken to have happened now.
 */
export async function grantsCoveringMove(context: PolicyContext, kind: GrantKindName, move: Move): Promise<Grant[]> {
  const { api, repo, store, policy } = context;
  const deed = { kind, name: shortName(move.ref), by: move.by };
  const recent = await grantsAround(store.db, repo, (move.at ?? api.now() - LATEST_NEWS_MS) - 1);
  const allowed = recent.filter((grant) => appliesTo(grant, repo) && !whyBarred(grant, context));
  const grants = await matching(context, allowed, deed);
  if (grants.length === 0) return [];
  const at = move.at ?? (await listMoves(api, repo, move.ref)).find((one) => isSameSwap(one, move))?.at;
  if (at === undefined) return grantsCovering(context, deed);
  if (await wasFrozenAt(store.db, repo.id, at)) return [];
  return grants.filter((grant) => {
    const ends = [expiryUnder(grant, policy), grant.restoredAt, grant.ended?.at];
    return grant.startedAt <= at && ends.every((end) => end === undefined || at < end);
  });
}

/** The first of these grants whose `paths` hold a whole change. None does for a settings file or a migration. */
export function grantHoldingFiles(
  context: Pick<GateContext, "config" | "repo" | "policy" | "files">,
  grants: Grant[],
  changed: ChangedFile[] | undefined,
): Grant | undefined {
  if (!changed || touching(changed, context.policy.migrationPaths).length > 0) return undefined;
  const paths = changedPaths(changed) ?? [];
  const settings = settingsPaths(context).map((path) => path.toLowerCase());
  if (paths.some((path) => settings.includes(path.toLowerCase()))) return undefined;
  return grants.find(({ terms }) => !terms.paths || paths.every((path) => isWithinPaths(terms.paths ?? [], path)));
}

/** A folder stands for all that it holds, and a `!` glob leaves paths out. */
export function isWithinPaths(globs: string[], path: string): boolean {
  const expanded = globs.flatMap((glob) =>
    glob.startsWith("!") ? pathGlobs(glob.slice(1)).map((one) => `!${one}`) : pathGlobs(glob),
  );
  return selects(expanded, [path]);
}

export function grantAllowance(ids: string[]): Allowance {
  const reason = `the grant ${codeList([...new Set(ids)])} covers it`;
  return { by: "grant", reason, grantId: ids[0] };
}

async function matching(context: PolicyContext, grants: Grant[], { kind, name, by }: Deed): Promise<Grant[]> {
  const found: Grant[] = [];
  for (const grant of grants) {
    const { terms } = grant;
    const isNamed = terms.kind === kind && terms.globs.some((glob) => KINDS[kind].covers(glob, name, context));
    if (isNamed && (await isGrantee(context, terms.to, by))) found.push(grant);
  }
  return found;
}

async function isGrantee({ api }: PolicyContext, to: Grantee, by: Person | undefined): Promise<boolean> {
  if (to.type === "anyone" || !by) return to.type === "anyone";
  return to.type === "team" ? !by.bot && isTeamMember(api, to.name, by.login) : to.id === by.id;
}
