import { nextItems } from "../../core/approval/coverage.ts";
import { type Case, decide, type Verdict } from "../../core/approval/decide.ts";
import { allDenials } from "../../core/approval/denials.ts";
import type { Standing } from "../../core/approval/person.ts";
import { type Answer, type Question, scopeOf, standingYeses } from "../../core/approval/request.ts";
import { ruleKey, rulesOf, SELF_IS_FALSE } from "../../core/approval/rules.ts";
import { writeToken } from "../../core/approval/token.ts";
import { HOW_TO_UNDO_RULE } from "../../core/cards/needs.ts";
import { problemLine } from "../../core/cards/settings.ts";
import type { Note, View } from "../../core/cards/view.ts";
import { digestOf } from "../../core/digest.ts";
import type { ApprovalRule } from "../../core/policy/policy.ts";
import { fullName } from "../../core/repo.ts";
import type { Request } from "../../core/request.ts";
import { code, count } from "../../core/text.ts";
import { passkeyOnlyAmong } from "../../store/passkey-only.ts";
import type { GateContext } from "../gate.ts";
import type { Services } from "../services.ts";
import type { OpenRequest } from "./open-request.ts";

/** A view keeps only this many of the answers that never counted, however many strangers try. */
const REFUSALS_SHOWN = 10;

export function rulesAsked(context: GateContext, question: Question): ApprovalRule[] {
  return question.items.flatMap((item) =>
    rulesOf(item, context.policy, fullName(context.repo), scopeOf(question, item)),
  );
}

/** Reads the access that a verdict on these answers depends on. */
export async function caseOf(context: GateContext, question: Question, answers: Answer[]): Promise<Case> {
  const { policy, repo, store } = context;
  const rules = rulesAsked(context, question);
  const people = standingYeses(answers).map(({ by }) => by);
  const standings = new Map<number, Standing>(
    await Promise.all(people.map(async (person) => [person.id, await context.people.standing(person, rules)] as const)),
  );
  const unmeetable = new Set<string>();
  const answerers = answers.filter(({ withdrawn }) => !withdrawn).map(({ by }) => by.id);
  const passkeyOnly = await passkeyOnlyAmong(store.db, answerers);
  const facts = { question, answers, policy, repo: fullName(repo), standings, unmeetable, passkeyOnly };

  // Finding rules that nobody can meet costs calls. It is done only for an admin who approves a repair of the settings,
  // and for someone whom `self = false` refused, whose card then says how to undo the rule.
  const admins = people.filter(({ id }) => question.repairsSettings && standings.get(id)?.role === "admin");
  const turnedAway = answers.filter(({ withdrawn }) => withdrawn?.startsWith(SELF_IS_FALSE)).map(({ by }) => by);
  const asking = question.repairsSettings ? admins : turnedAway;
  // Other authors and pushers still count as able: they could approve if the change were made without them.
  const excluded = question.involved.filter(({ id }) => asking.some((person) => person.id === id));
  const unmet = asking.length > 0 ? decide(facts).items.flatMap(({ needs }) => needs.filter(({ met }) => !met)) : [];
  for (const [key, rule] of new Map(unmet.map(({ rule }) => [ruleKey(rule), rule]))) {
    if (!(await context.people.canMeet(rule, excluded, policy))) unmeetable.add(key);
  }
  return facts;
}

export function viewOf(context: GateContext, { request, reading, facts }: OpenRequest): View {
  const { question, description } = reading;
  const verdict = decide(facts);
  const agents = context.policy.agents.map(({ value }) => value);
  const hidden = new Set(verdict.answers.filter(({ answer }) => answer.refused).slice(0, -REFUSALS_SHOWN));
  return {
    ...description,
    notes: [...description.notes, ...lockoutNotes(facts), ...policyNotes(context)],
    requestId: request.id,
    url: requestUrl(context, request.id),
    handle: question.handle,
    earlierHandles: question.earlierHandles,
    token: tokenOf(question, verdict),
    verdict: { ...verdict, answers: verdict.answers.filter((entry) => !hidden.has(entry)) },
    involved: question.involved,
    dangers: question.dangers,
    waiter: question.waiter,
    waitingSince: question.waitingSince,
    agents: agents.length > 0 ? agents : undefined,
    blocker: question.blocker,
    level: context.policy.level,
    policy: context.policy.digest,
    quiet: reading.quiet,
  };
}

export function requestUrl({ config }: Pick<Services, "config">, id: string): string {
  return `${config.publicUrl}/requests/${id}`;
}

export function tokenOf({ content, items, restoredAt }: Question, verdict: Verdict): string {
  const asked = items.flatMap(({ id, freezes = [] }) => [id, ...freezes]);
  const covered = [content, asked, nextItems(verdict).map(({ id }) => id)];
  const digest = digestOf(restoredAt ? [covered, restoredAt] : covered);
  return writeToken({ digest, denialsSeen: allDenials(verdict).length });
}

function lockoutNotes({ question, unmeetable }: Case): string[] {
  if (unmeetable.size === 0) return [];
  return [
    question.repairsSettings
      ? "Too few people can meet an approval rule, so an admin's yes counts in its place for this change to the settings."
      : `⚠️ Too few people can meet an approval rule here. ${HOW_TO_UNDO_RULE}`,
  ];
}

function policyNotes({ policy, profileNote }: GateContext): Note[] {
  const errors = policy.problems.filter(({ severity }) => severity === "error");
  const more = `⚠️ There ${errors.length === 4 ? "is" : "are"} ${count(errors.length - 3, "more error")}`;
  return [
    ...errors.slice(0, 3).map((problem) => `⚠️ Broken settings: ${problemLine(problem)}`),
    errors.length > 3 && { card: `${more}. To list them, comment \`/kotharo config show\`.`, page: `${more}.` },
    errors.length > 0 &&
      "Until a pull request repairs it, a broken file's last valid version is in force. Without one, the level is guided and only admins can approve.",
    profileNote,
  ].filter((note) => note !== false && note !== undefined);
}

/** For a request that ended before it was ever read. */
export function blankView(context: GateContext, { id }: Request): View {
  return {
    title: `request ${code(id)}`,
    notes: [],
    sections: [],
    requestId: id,
    url: requestUrl(context, id),
    handle: id,
    token: "",
    verdict: { state: "waiting", items: [], answers: [] },
    involved: [],
    level: context.policy.level,
    policy: context.policy.digest,
  };
}
