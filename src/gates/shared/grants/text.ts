import type { Note } from "../../../core/cards/view.ts";
import { code, codeList, count, nameOf } from "../../../core/text.ts";
import { DAY_MS, HOUR_MS, utcMinute } from "../../../core/time.ts";
import { KINDS } from "./kinds/index.ts";
import { type Grant, type Grantee, type GrantTerms, onlyBranchOf } from "./terms.ts";

function granteeText(to: Grantee): string {
  if (to.type === "anyone") return "anyone with write access";
  if (to.type === "person") return nameOf({ login: to.name });
  return to.type === "team" ? `the team ${code(`@${to.name}`)}` : `the app ${code(to.name)}`;
}

/** Such as "the app `renovate` force-push and delete `renovate/**`", to follow "let". */
export function termsText({ kind, globs, to, repos, paths }: GrantTerms): string {
  const all = (texts: string[]): string => codeList(texts, texts.length);
  return [
    `${granteeText(to)} ${KINDS[kind].lets(all(globs))}`,
    paths && `within ${all(paths)}`,
    repos && `in every repo that matches ${all(repos)}`,
  ]
    .filter(Boolean)
    .join(", ");
}

/** How long a grant would last from its yes. */
export function durationText(terms: GrantTerms): string {
  const { durationMs } = terms;
  const units = [
    [DAY_MS, "day"],
    [HOUR_MS, "hour"],
  ] as const;
  const [size, unit] = units.find(([ms]) => (durationMs ?? 0) % ms === 0) ?? [60_000, "minute"];
  const length = durationMs === null ? undefined : count(Math.round(durationMs / size), unit);
  if (onlyBranchOf(terms)) return `until its pull request merges or closes, and for ${length} at most`;
  return length ? `for ${length}` : "until it is ended";
}

export function untilText({ terms }: Grant, until: number | undefined): string {
  if (until === undefined) return "until it is ended";
  return `until ${utcMinute(until)}${onlyBranchOf(terms) ? ", or until its pull request merges or closes" : ""}`;
}

export function startedText(grant: Grant): Note {
  const page = `The grant ${code(grant.id)} is in force ${untilText(grant, grant.expiresAt)}.`;
  return { page, card: `${page} To end it, comment ${code(`/kotharo end ${grant.id}`)}.` };
}
