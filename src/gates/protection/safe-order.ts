import { code } from "../../core/text.ts";
import type { RepoContext } from "../../engine/context.ts";
import { REPO } from "../../engine/inputs.ts";
import { enqueue, ofRepo } from "../../engine/subjects.ts";
import { refusedGrants } from "../shared/grants/in-force.ts";
import { MOST_RULESETS } from "../shared/grants/openings.ts";
import type { Grant } from "../shared/grants/terms.ts";
import { reportProblem } from "../shared/reports/record.ts";
import type { ProtectionChange, RulesetMatch } from "./changes.ts";
import { GRANT_RULESET, type WantedRuleset } from "./grant-rulesets.ts";

/**
 * Keeps one run's writes from leaving a repo too open when one of them fails. After a ruleset that limits a grant has
 * failed, the rest are written as if there were no grants. After any has failed, no grant's ruleset is removed.
 */
export class SafeOrder {
  /** Rulesets whose write has begun, and is not known to have worked. */
  readonly #unsaved = new Set<WantedRuleset>();
  readonly #withoutGrants: RulesetMatch[];

  constructor(withoutGrants: RulesetMatch[]) {
    this.#withoutGrants = withoutGrants;
  }

  /** The change to make in place of a planned one. Undefined if it has to wait for the next run. */
  begin(planned: ProtectionChange): ProtectionChange | undefined {
    if (planned.kind === "remove-ruleset" && planned.name.startsWith(GRANT_RULESET) && this.#unsaved.size > 0)
      return undefined;
    if (planned.kind !== "save-ruleset") return planned;
    const staysClosed = [...this.#unsaved].some(({ grants }) => grants);
    const wanted = staysClosed
      ? this.#withoutGrants.find((match) => match.wanted.name === planned.name)?.wanted
      : planned.wanted;
    if (wanted) this.#unsaved.add(wanted);
    return wanted && { ...planned, wanted };
  }

  worked(change: ProtectionChange): void {
    if (change.kind === "save-ruleset") this.#unsaved.delete(change.wanted);
  }
}

/** GitHub does not say which grant it objects to, so the newest is left out of this repo, and the rest are tried again. */
export async function refuseNewestGrant(
  context: RepoContext,
  grants: Grant[],
  wanted: WantedRuleset,
  why: string,
): Promise<void> {
  const { repo, store } = context;
  const grant = grants.findLast(({ id }) => wanted.grants?.includes(id));
  if (!grant) return;
  await reportProblem(
    context,
    `refused-grant:${grant.id}`,
    `The grant ${code(grant.id)} is not in force here, because GitHub refused its ruleset: ${code(why)}. GitHub takes ${MOST_RULESETS} rulesets in a repo, and lets past only apps that are installed and teams that are not secret. Put that right, then comment \`/kotharo recheck\`.`,
  );
  await store.transaction(async (session) => {
    await refusedGrants(repo.id, grant.id).set(session.db, why);
    await enqueue(session, [ofRepo(REPO, repo)]);
  });
}
