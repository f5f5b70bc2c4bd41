import type { Config } from "../../core/config.ts";
import { code, codeList, count, list, nameOf } from "../../core/text.ts";
import type { Db } from "../../store/store.ts";
import { exemptNames } from "../shared/exemptions.ts";
import { type GrantStanding, grantStandings } from "../shared/grants/in-force.ts";
import { grantsAround } from "../shared/grants/table.ts";
import { expiryUnder, type RepoAndPolicy } from "../shared/grants/terms.ts";
import { termsText, untilText } from "../shared/grants/text.ts";
import { countUses } from "../shared/grants/uses.ts";

export interface ListedGrant extends GrantStanding {
  /** In all the repos that it covers. */
  uses: number;
}

/** A repo's unended grants, oldest first, and those with `in` that were approved there. It makes no call to GitHub. */
export async function listGrants(db: Db, where: RepoAndPolicy, now: number): Promise<ListedGrant[]> {
  const standings = await grantStandings(db, where, now);
  const grants = await grantsAround(db, where.repo);
  const uses = await countUses(db, grants);
  return grants.map((grant) => ({
    ...(standings.find((one) => one.grant.id === grant.id) ?? { grant, until: expiryUnder(grant, where.policy) }),
    uses: uses.get(grant.id)?.count ?? 0,
  }));
}

/** One line of Markdown. */
export function grantLine({ grant, until, whyNot, uses }: ListedGrant): string {
  const approvers = list([...new Set(grant.yeses.map(({ by }) => nameOf(by)))]);
  const line = `${code(grant.id)} lets ${termsText(grant.terms)}, ${untilText(grant, until)}. Yes from ${approvers}; used ${count(uses, "time")}.`;
  return whyNot ? `${line} **Not in force here:** ${whyNot}.` : line;
}

/** What the operator's `KOTHARO_EXEMPT*` variables allow under one owner, as lines of Markdown. */
export function exemptionLines(config: Config, owner: string): string[] {
  const variables = [
    ["KOTHARO_EXEMPT", "these force-push and delete short-lived branches", exemptNames(config, owner)],
    ["KOTHARO_EXEMPT_REFS", "anyone move and delete these tags and short-lived branches", config.exemptRefs],
    ["KOTHARO_EXEMPT_ENVIRONMENTS", "anyone deploy to", config.exemptEnvironments],
  ] as const;
  return variables
    .filter(([, , values]) => values.length > 0)
    .map(([name, what, values]) => `${code(name)} lets ${what}: ${codeList(values, 50)}.`);
}
