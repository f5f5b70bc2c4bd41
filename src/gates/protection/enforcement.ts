import type { Policy } from "../../policy/policy.ts";
import type { Enforcement } from "../../store/protection.ts";
import { code, list } from "../../views/text.ts";

/** Where a repo's protection is less than whole. */
export interface Shortfalls {
  observed: boolean;
  noRulesets: boolean;
  /** The environments that the app could not become a protection rule of. */
  unheld: string[];
  /** Markdown sentences. */
  problems: string[];
}

/** The worst thing about a repo names its state, and the reason lists them all. */
export function enforcementOf(shortfalls: Shortfalls, policy: Policy, profileNote?: string): Enforcement {
  const { observed, noRulesets, unheld } = shortfalls;
  const broken = policy.problems.find(({ severity }) => severity === "error");
  const problems = [
    ...shortfalls.problems.slice(0, 3),
    ...(broken ? [`${code(`${broken.file}:${broken.line}`)} has an error: ${code(broken.message)}.`] : []),
  ];
  const environments = list(unheld.map((name) => code(name)));
  const sentences = [
    ...problems,
    observed && "`KOTHARO_OBSERVE` names this repo, so the app only records.",
    !observed &&
      noRulesets &&
      "The owner's GitHub plan has no rulesets for this repo, so what lands without a yes is reported, not stopped. Upgrade the plan or make the repo public.",
    unheld.length > 0 && `GitHub does not hold deployments to ${environments}; use \`kotharo gate deploy\` there.`,
    profileNote,
  ];
  const working = observed ? "observed" : noRulesets ? "detect-only" : "enforced";
  const reason = sentences.filter(Boolean).join(" ") || undefined;
  return { state: problems.length > 0 ? "misconfigured" : working, reason };
}
