import type { ApprovalRule, Policy } from "../policy/policy.ts";
import { type Person, type Standing, whyNotHuman } from "./person.ts";
import type { Answer, Item, OpenState, Question } from "./request.ts";
import { ruleKey, rulesOf, whyNotApprover, whyNotProof } from "./rules.ts";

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
}

export interface Need {
  rule: ApprovalRule;
  /** Those whose yes counts for it. */
  by: Person[];
  met: boolean;
}

export interface ItemVerdict {
  item: Item;
  needs: Need[];
  met: boolean;
}

export interface Verdict {
  state: OpenState;
  items: ItemVerdict[];
  /** Every answer, each with the reason if it does not count. */
  answers: { answer: Answer; whyNot?: string }[];
}

const NO_ACCESS: Standing = { role: "none", teams: [] };

export function decide(facts: Case): Verdict {
  const { question, answers } = facts;
  const items = question.items.map((item) => judgeItem(facts, item));
  const denied = answers.some(({ says, withdrawn }) => says === "no" && !withdrawn);
  const allMet = items.length > 0 && items.every(({ met }) => met);
  return {
    state: question.blocker ? "blocked" : denied ? "denied" : allMet ? "approved" : "waiting",
    items,
    answers: answers.map((answer) => ({ answer, whyNot: whyNotCounted(facts, answer) })),
  };
}

/** Why a yes does not count for each rule of each item it covers; `undefined` where it does. */
export function objections(facts: Case, answer: Answer): (string | undefined)[] {
  return facts.question.items
    .filter((item) => covers(answer, item, facts.question))
    .flatMap((item) => rulesOf(item, facts.policy, facts.repo).map((rule) => objection(facts, answer, rule)));
}

function judgeItem(facts: Case, item: Item): ItemVerdict {
  const yeses = facts.answers.filter((answer) => !answer.withdrawn && covers(answer, item, facts.question));
  const needs = rulesOf(item, facts.policy, facts.repo).map((rule) => {
    const people = yeses.filter((answer) => !objection(facts, answer, rule)).map(({ by }) => by);
    const by = [...new Map(people.map((person) => [person.id, person])).values()];
    return { rule, by, met: by.length >= rule.count || by.some((person) => standsIn(facts, person, rule)) };
  });
  return { item, needs, met: needs.every(({ met }) => met) };
}

function covers(answer: Answer, item: Item, question: Question): boolean {
  const current = answer.content === question.content || item.survives === true;
  return answer.says === "yes" && current && answer.covers.includes(item.id);
}

function objection(facts: Case, answer: Answer, rule: ApprovalRule): string | undefined {
  const { involved } = facts.question;
  const standing = facts.standings.get(answer.by.id) ?? NO_ACCESS;
  return (
    whyNotHuman(answer.by, facts.policy) ??
    (standsIn(facts, answer.by, rule) ? undefined : whyNotApprover(rule, answer.by, standing, involved)) ??
    whyNotProof(rule, answer, involved)
  );
}

/** Keeps the pull request that repairs the settings mergeable when a rule's team is gone. */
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
