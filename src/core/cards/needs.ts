import { nextItems } from "../approval/coverage.ts";
import type { Verdict } from "../approval/decide.ts";
import type { Item } from "../approval/request.ts";
import { ruleKey } from "../approval/rules.ts";
import { groupBy } from "../lists.ts";
import { originText } from "../policy/describe.ts";
import { CODE_OWNERS } from "../policy/names.ts";
import type { ApprovalRule } from "../policy/policy.ts";
import { bullets, code, codeBlock, codeList, list, nameOf, paragraphs, short } from "../text.ts";
import type { View } from "./view.ts";

const ANYONE = { write: "anyone with write access", maintain: "a maintainer or an admin", admin: "an admin" };
const SEVERAL = { write: "people with write access", maintain: "maintainers or admins", admin: "admins" };

export const HOW_TO_UNDO_RULE =
  "To undo such a rule, open a pull request that changes only the settings. An admin's yes to it counts in place of the rule.";

/** Who a rule asks for, such as "2 of `@acme/platform`, with a passkey, because it changes `infra/dns.tf`". */
export function ruleText(rule: ApprovalRule): string {
  const names = rule.from.map((name) => (name === CODE_OWNERS ? "the code owners" : code(`@${name}`)));
  const from = list(names, 10, "disjunction");
  const people =
    rule.count === 1 ? from || ANYONE[rule.role] : `${rule.count} ${from ? `of ${from}` : SEVERAL[rule.role]}`;
  return [
    rule.denier ? `${nameOf(rule.denier)} or an admin` : people,
    !rule.self && "not the author or anyone who pushed or asked",
    rule.proof === "passkey" && "with a passkey",
    rule.because && `because ${rule.because}`,
  ]
    .filter(Boolean)
    .join(", ");
}

/** The items that can be answered now and still need an answer. */
export function dueItems(verdict: Verdict): Verdict["items"] {
  if (verdict.waitsForThaw) return verdict.items.filter(({ item }) => item.freezes);
  const next = nextItems(verdict);
  return verdict.items.filter(
    ({ item, met }) => !met && !item.optional && (item.kind === "named" || next.includes(item)),
  );
}

export function whoCanAnswer(verdict: Verdict): string {
  const lines = neededLines(verdict);
  return lines.length === 1 ? `**Who can answer:** ${lines[0]}` : `**It needs each of:**\n${bullets(lines)}`;
}

/** One line for each rule that is still to be met: who it asks for, why, and where it is set. */
export function neededLines(verdict: Verdict): string[] {
  const due = dueItems(verdict);
  const open = due.flatMap(({ item, needs }) => needs.filter(({ met }) => !met).map((need) => ({ item, need })));
  // Leave out "anyone with write access" where a narrower rule applies. One yes meets both, but two lines suggest two
  // people.
  const narrower = open.filter(({ need }) => ruleText({ ...need.rule, because: undefined }) !== ANYONE.write);
  const implied = new Set(narrower.map(({ item }) => wordFor(item)));
  const shown = open.filter((one) => narrower.includes(one) || !implied.has(wordFor(one.item)));
  return [...groupBy(shown, ({ need: { rule } }) => `${ruleKey(rule)} ${rule.because}`).values()].map((group) => {
    const { rule, by } = group[0].need;
    const ids = [...new Set(group.map(({ item }) => item))].map(({ id }) => id);
    return [
      ruleText(rule),
      ids.length < due.length && `for ${codeList(ids)}`,
      by.length > 0 && `(${by.length} so far)`,
      rule.origin.layer !== "default" && `· ${code(originText(rule.origin))}`,
    ]
      .filter(Boolean)
      .join(" ");
  });
}

/** The commands that give the next yes, each exactly as it should be typed. */
export function approveCommands({ verdict, handle }: Pick<View, "verdict" | "handle">): string[] {
  const names = dueItems(verdict).map(({ item }) => wordFor(item));
  return [...new Set(names.length > 0 ? names : [""])].map((name) => `/kotharo approve ${short(handle)}${name}`);
}

function wordFor({ kind, id }: Item): string {
  return kind === "plain" ? "" : ` ${id}`;
}

/** What to type or where to click for the next yes. */
export function howToAnswer(view: Pick<View, "verdict" | "handle" | "url">): string {
  const open = dueItems(view.verdict).flatMap(({ needs }) => needs.filter(({ met }) => !met));
  if (open.some(({ rule }) => rule.proof === "passkey")) return `🔑 **[Approve with your passkey](${view.url})**`;
  const blocks = approveCommands(view)
    .slice(0, 10)
    .map((command) => codeBlock([command]));
  const extras = view.verdict.items
    .filter(({ item, met }) => item.optional && !met)
    .map(
      ({ item }) =>
        `To say yes to ${code(item.id)} as well, comment ${code(`/kotharo approve ${short(view.handle)} ${item.id}`)} instead.`,
    );
  return paragraphs(`To say yes, comment${blocks.length > 1 ? " each of these" : ""}:`, blocks.join("\n"), ...extras);
}
