import { isTeamMember } from "../../github/access.ts";
import type { Move } from "../../github/activity.ts";
import type { PolicyContext } from "../../jobs/context.ts";
import { matchesRef } from "../../policy/ruleset-patterns.ts";
import { exemptNames } from "../protection/exempt.ts";
import { classOf, shortName } from "../refs/names.ts";

/** The operator's variable that lets a move through, as Markdown. None reaches a long-lived branch. */
export async function exemptionOf(job: PolicyContext, { ref, by }: Move): Promise<string | undefined> {
  const { api, config } = job;
  const refClass = classOf(job, ref);
  if (refClass !== "short-lived" && refClass !== "tag") return undefined;
  if (config.exemptRefs.some((glob) => matchesRef(glob, shortName(ref)))) return "`KOTHARO_EXEMPT_REFS`";
  if (refClass === "tag" || !by) return undefined;

  for (const name of exemptNames(config, job.repo.owner)) {
    const isExempt = name.includes("/")
      ? !by.bot && (await isTeamMember(api, name, by.login))
      : by.bot && by.login.toLowerCase() === `${name}[bot]`;
    if (isExempt) return "`KOTHARO_EXEMPT`";
  }
  return undefined;
}
