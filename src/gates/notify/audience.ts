import type { Need } from "../../core/approval/decide.ts";
import type { Person, Standing } from "../../core/approval/person.ts";
import type { Item } from "../../core/approval/request.ts";
import { whyNotApprover } from "../../core/approval/rules.ts";
import { lapsedYeses } from "../../core/cards/cautions.ts";
import { dueItems } from "../../core/cards/needs.ts";
import type { Decision } from "../../core/cards/view.ts";
import type { ApprovalRule } from "../../core/policy/policy.ts";

export interface Approver {
  person: Person;
  standing: Standing;
}

/** The rules that wait for a yes now. A draft has none, and nor has a request that is denied or needs a fix. */
export function waitingNeeds({ verdict, dangers }: Decision): Need[] {
  if (verdict.state !== "waiting" || dangers?.includes("draft")) return [];
  // A freeze is meant to hold, so admins are not asked to release each request from it.
  const due = dueItems(verdict).filter(({ item }) => !item.freezes);
  const open = due.flatMap(({ item, needs }) => needs.flatMap((need) => (need.met ? [] : { item, need })));
  // The yes that meets a narrower rule also meets "any writer", so another writer's yes would move nothing on.
  const narrower = open.filter(({ need }) => !takesAnyWriter(need.rule));
  return open
    .filter((one) => narrower.includes(one) || !narrower.some(({ item }) => shareAYes(item, one.item)))
    .map(({ need }) => need);
}

function takesAnyWriter({ from, role, count, self, denier, proof }: ApprovalRule): boolean {
  return from.length === 0 && role === "write" && count === 1 && self && !denier && proof !== "passkey";
}

function shareAYes(one: Item, other: Item): boolean {
  return one === other || (one.kind === "plain" && other.kind === "plain");
}

/** Whether this person's yes would bring the rule closer to being met. */
export function wouldCount({ rule, by }: Need, { person, standing }: Approver, { involved }: Decision): boolean {
  return !by.some(({ id }) => id === person.id) && !whyNotApprover(rule, person, standing, involved);
}

/** One occasion to ask a person. A push starts a new round only if it ends a yes that they had given. */
export interface Round {
  id: string;
  /** When they gave the yes that has lapsed, or 0. */
  after: number;
}

/** `who` is a person's id, or `org/team`. */
export function roundOf(decision: Decision, who: number | string): Round {
  const last = lapsedYeses(decision).findLast(({ by, teams }) => by.id === who || teams.some((team) => team === who));
  return { id: last?.source ?? "", after: last?.at ?? 0 };
}
