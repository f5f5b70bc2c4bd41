import type { ItemVerdict, Need } from "../approval/decide.ts";
import { atLeast, type Person, type Standing } from "../approval/person.ts";
import type { Item } from "../approval/request.ts";
import { whyNotApprover } from "../approval/rules.ts";
import { accountName } from "../policy/names.ts";
import { dueItems } from "./needs.ts";
import type { Decision, View } from "./view.ts";

/** What one person can do for a request now. */
export interface Eligibility {
  /** The items that their yes would count towards. */
  items: Item[];
  /** One of the rules that they could meet takes a passkey. */
  passkey: boolean;
  /** Markdown: why `items` is empty although the request still needs answers. */
  whyNone?: string;
}

export function eligibilityOf(view: Decision & Pick<View, "ending">, person: Person, standing: Standing): Eligibility {
  const whyNot = ({ rule, by }: Need): string | undefined => {
    if (!atLeast(standing.role, "write")) return "it needs write access";
    if (view.agents?.includes(accountName(person.login))) return "`github.agents` lists this account as an agent";
    if (by.some(({ id }) => id === person.id)) return "yours is counted already, and it needs another person's";
    return whyNotApprover(rule, person, standing, view.involved);
  };

  const open = !view.ending && view.verdict.state !== "blocked";
  const due = (open ? dueItems(view.verdict) : []).flatMap(({ item, needs }) =>
    needs.filter(({ met }) => !met).map((need) => ({ item, need, why: whyNot(need) })),
  );
  const theirs = due.filter(({ why }) => !why);
  const isTheirs = ({ item, met, needs }: ItemVerdict): boolean =>
    item.optional === true && !met && needs.every((need) => need.met || !whyNot(need));
  const extras = theirs.length > 0 ? view.verdict.items.filter(isTheirs) : [];
  return {
    items: [...new Set([...theirs, ...extras].map(({ item }) => item))],
    passkey: theirs.some(({ need }) => need.rule.proof === "passkey"),
    whyNone: theirs.length === 0 ? due[0]?.why : undefined,
  };
}
