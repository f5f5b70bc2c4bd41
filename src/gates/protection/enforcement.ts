import type { Policy } from "../../core/policy/policy.ts";
import { STAGING_PREFIX } from "../../core/refs.ts";
import { code, codeList } from "../../core/text.ts";
import type { PlaceToAsk } from "../../github/list-pulls.ts";
import type { Enforcement } from "../../store/enforcement.ts";

/** The ways in which a repo is not fully protected. */
export interface Shortfalls {
  observed: boolean;
  noRulesets: boolean;
  placeToAsk?: PlaceToAsk;
  /** The environments that the app could not become a protection rule of. */
  unheld: string[];
  /** Markdown sentences. */
  problems: string[];
  /** Errors from reads that failed without stopping the check. */
  failures?: unknown[];
}

/** The state is that of the worst shortfall. The reason lists all of them. */
export function enforcementOf(
  shortfalls: Shortfalls,
  policy: Policy,
  defaultBranch: string,
  profileNote?: string,
): Enforcement {
  const { observed, noRulesets, placeToAsk, unheld, failures = [] } = shortfalls;
  const broken = policy.problems.find(({ severity }) => severity === "error");
  const problems = [
    ...shortfalls.problems.slice(0, 3),
    ...(broken ? [`${code(`${broken.file}:${broken.line}`)} has an error: ${code(broken.message)}.`] : []),
  ];

  const sentences = [
    ...problems,
    observed && "`KOTHARO_OBSERVE` names this repo, so the app only records.",
    !observed &&
      noRulesets &&
      "The owner's GitHub plan has no rulesets for this repo, so what lands without a yes is reported, not stopped. Upgrade the plan or make the repo public.",
    !observed && !noRulesets && withoutPullRequests(placeToAsk, defaultBranch),
    unheld.length > 0 && `GitHub does not hold deployments to ${codeList(unheld)}; use \`kotharo gate deploy\` there.`,
    failures.length > 0 && "GitHub did not answer every read. The app keeps trying.",
    profileNote,
  ];
  const held = failures.length > 0 ? "unconfirmed" : unheld.length > 0 ? "partly-enforced" : "enforced";
  const working = observed ? "observed" : noRulesets || placeToAsk === "nowhere" ? "detect-only" : held;
  const reason = sentences.filter(Boolean).join(" ") || undefined;
  return { state: problems.length > 0 ? "misconfigured" : working, reason };
}

/** How commits reach a long-lived branch in a repo that has pull requests switched off. */
export function withoutPullRequests(placeToAsk: PlaceToAsk | undefined, branch: string): string | undefined {
  if (placeToAsk === "issue") {
    return `Pull requests are switched off. To change a long-lived branch such as ${code(branch)}, push to ${code(STAGING_PREFIX + branch)}: that asks for a yes in an issue.`;
  }
  if (placeToAsk !== "nowhere") return undefined;
  return "Pull requests and issues are both switched off, so nobody could be asked. New commits on a long-lived branch are recorded as breaches, not stopped. Switch either on.";
}
