import { z } from "zod";
import { originText } from "../policy/describe.ts";
import { isLevelAction } from "../policy/names.ts";
import { ApprovalRule, type Policy } from "../policy/policy.ts";
import { code } from "../text.ts";
import { Person, type Standing, whyNotHuman } from "./person.ts";
import { Allowance, Answer, Item, OPEN_STATES, type Question, scopeOf } from "./request.ts";
import { ruleKey, rulesOf, whyNotApprover, whyNotOwnProof, whyNotProof } from "./rules.ts";

/** Everything that a verdict depends on. */
export interface Case {
  question: Question;
  answers: Answer[];
  policy: Policy;
  /** `owner/name`. */
  repo: string;
  /** By person id. Someone who is missing has no access. */
  standings: ReadonlyMap<number, Standing>;
  /** The keys of rules that too few people could meet. */
  unmeetable: ReadonlySet<string>;
  /** The ids of those who answered and have switched on "Only my passkey says yes for me". */
  passkeyOnly?: number[];
}

export const Need = z.object({
  rule: ApprovalRule,
  /** Those whose yes counts for it. */
  by: z.array(Person),
  met: z.boolean(),
});
export type Need = z.infer<typeof Need>;

export const ItemVerdict = z.object({ item: Item, needs: z.array(Need), met: z.boolean() });
export type ItemVerdict = z.infer<typeof ItemVerdict>;

export const Verdict = z.object({
  state: z.enum(OPEN_STATES),
  items: z.array(ItemVerdict),
  /** Every answer, each with the reason if it does not count. */
  answers: z.array(z.object({ answer: Answer, whyNot: z.string().optional() })),
  /** Set when the state is `allowed`. */
  allowance: Allowance.optional(),
  /** It has all its yeses or needs none, and only a freeze holds it. */
  waitsForThaw: z.boolean().optional(),
  /** As in `Case`. Left out if there are none. */
  passkeyOnly: z.array(z.number()).optional(),
});
export type Verdict = z.infer<typeof Verdict>;

const NO_ACCESS: Standing = { role: "none", teams: [] };

export function decide(facts: Case): Verdict {
  const { question, answers } = facts;
  const items = question.items.map((item) => judgeItem(facts, item));
  const denied = answers.some(({ says, withdrawn }) => says === "no" && !withdrawn);
  const allMet = items.length > 0 && items.every(({ item, met }) => met || item.optional);
  const answered = question.blocker ? "blocked" : denied ? "denied" : allMet ? "approved" : undefined;
  const isFrozen = items.some(({ item, met }) => item.freezes && !met);
  const unasked = answered ? undefined : allowanceOf(facts);
  const allowance = isFrozen ? undefined : unasked;
  const isOtherwiseClear = unasked !== undefined || items.every(({ item, met }) => met || item.freezes);
  return {
    state: answered ?? (allowance ? "allowed" : "waiting"),
    allowance,
    waitsForThaw: (!answered && isFrozen && isOtherwiseClear) || undefined,
    items,
    answers: answers.map((answer) => ({ answer, whyNot: whyNotCounted(facts, answer) })),
    passkeyOnly: facts.passkeyOnly?.length ? facts.passkeyOnly : undefined,
  };
}

/** The item of the freeze that holds a request, unless there is none or it has been released. */
export function holdingFreeze({ items }: Verdict): Item | undefined {
  return items.find(({ item, met }) => item.freezes && !met)?.item;
}

export function countedYeses({ answers }: Verdict): Answer[] {
  return answers.filter(({ answer, whyNot }) => answer.says === "yes" && !whyNot).map(({ answer }) => answer);
}

/** The verdict before anyone has answered, which shows whether a request has to be made at all. */
export function decideUnanswered(question: Question, policy: Policy, repo: string): Verdict {
  return decide({ question, answers: [], policy, repo, standings: new Map(), unmeetable: new Set() });
}

/** Why a yes does not count for each rule of each item it covers; `undefined` where it does. */
export function objections(facts: Case, answer: Answer): (string | undefined)[] {
  return facts.question.items
    .filter((item) => covers(answer, item, facts.question))
    .flatMap((item) => rulesOfItem(facts, item).map((rule) => objection(facts, answer, rule)));
}

function allowanceOf({ question, policy }: Case): Allowance | undefined {
  if (question.allowance || !question.followsLevel) return question.allowance;
  const own = question.items.filter(({ freezes }) => !freezes);
  const settings = own.map(({ action }) => (isLevelAction(action) ? policy.unasked[action] : undefined));
  const [first] = settings;
  if (!first || !settings.every((unasked) => unasked?.value)) return undefined;
  return { by: "level", reason: `${code(originText(first.origin))} lets it run unasked` };
}

function judgeItem(facts: Case, item: Item): ItemVerdict {
  const yeses = facts.answers.filter((answer) => !answer.withdrawn && covers(answer, item, facts.question));
  const needs = rulesOfItem(facts, item).map((rule) => {
    const people = yeses.filter((answer) => !objection(facts, answer, rule)).map(({ by }) => by);
    const by = [...new Map(people.map((person) => [person.id, person])).values()];
    return { rule, by, met: by.length >= rule.count || by.some((person) => standsIn(facts, person, rule)) };
  });
  return { item, needs, met: needs.every(({ met }) => met) };
}

function rulesOfItem({ question, policy, repo }: Case, item: Item): ApprovalRule[] {
  return rulesOf(item, policy, repo, scopeOf(question, item));
}

function covers(answer: Answer, item: Item, question: Question): boolean {
  const current = answer.content === question.content || item.survives === true;
  const releases = (item.freezes ?? []).every((id) => answer.freezes?.includes(id));
  return answer.says === "yes" && current && releases && answer.covers.includes(item.id);
}

function objection(facts: Case, answer: Answer, rule: ApprovalRule): string | undefined {
  const { involved } = facts.question;
  const standing = facts.standings.get(answer.by.id) ?? NO_ACCESS;
  return (
    whyNotHuman(answer.by, facts.policy) ??
    whyNotOwnProof(facts.passkeyOnly, answer) ??
    (standsIn(facts, answer.by, rule) ? undefined : whyNotApprover(rule, answer.by, standing, involved)) ??
    whyNotProof(rule, answer, involved)
  );
}

/** Whether an admin's yes may replace a rule that nobody can meet, so that a fix to the settings can be merged. */
function standsIn(facts: Case, person: Person, rule: ApprovalRule): boolean {
  const admin = facts.standings.get(person.id)?.role === "admin";
  return admin && facts.question.repairsSettings === true && facts.unmeetable.has(ruleKey(rule));
}

function whyNotCounted(facts: Case, answer: Answer): string | undefined {
  if (answer.withdrawn || answer.says === "no") return answer.withdrawn;
  const found = objections(facts, answer);
  if (found.includes(undefined)) return undefined;
  if (found.length > 0) return found[0];
  return answer.content === facts.question.content ? "what it covered is no longer asked" : "the content has changed";
}
