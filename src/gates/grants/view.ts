import type { Item, Question } from "../../core/approval/request.ts";
import { ruleKey } from "../../core/approval/rules.ts";
import type { Description, Section } from "../../core/cards/view.ts";
import { matchesRepo } from "../../core/clauses.ts";
import { DEFAULT_RULE } from "../../core/policy/match.ts";
import type { ApprovalRule, Policy } from "../../core/policy/policy.ts";
import type { Scope } from "../../core/policy/scope.ts";
import type { Repo } from "../../core/repo.ts";
import { bullets, code, count, list, nameOf } from "../../core/text.ts";
import { agentsWords } from "../../engine/ask.ts";
import type { GateContext } from "../../engine/gate.ts";
import { rememberedPolicy } from "../../engine/policy/load.ts";
import { activeRepos } from "../../store/repos.ts";
import { findFreeze } from "../shared/freezes.ts";
import { whyForbidden } from "../shared/grants/in-force.ts";
import { KINDS } from "../shared/grants/kinds/index.ts";
import type { WantedGrant } from "../shared/grants/lifecycle.ts";
import { actionsOfGrant, rulesForGrant, scopeOfGrant } from "../shared/grants/rules.ts";
import type { GrantTerms } from "../shared/grants/terms.ts";
import { durationText, termsText } from "../shared/grants/text.ts";
import { countUses } from "../shared/grants/uses.ts";
import type { GrantFacts } from "./requests.ts";

/** One item for each grant, then one for each other action of a grant that has approval rules to meet. */
export function grantItems(
  { wanted }: GrantFacts,
  roles: ApprovalRule["role"][],
  policy: Policy,
): Pick<Question, "items" | "itemScopes"> {
  const [grants, others]: [Item[], Item[]] = [[], []];
  const itemScopes: Record<string, Scope> = {};
  for (const [index, { terms }] of wanted.entries()) {
    const number = wanted.length === 1 ? "" : `.${index + 1}`;
    const [action, ...rest] = actionsOfGrant(terms);
    const text = `Let ${termsText(terms)} without asking, **${durationText(terms)}**`;
    const grant: Item = { id: `grant${number}`, action, kind: "plain", role: roles[index], text };
    const also = `${code(grant.id)} stands for this action too`;
    const ruled = rest
      .filter((other) => policy.approval.some((rule) => rule.for.includes(other)))
      .map((other): Item => ({ id: other + number, action: other, kind: "plain", text: also }));
    grants.push(grant);
    others.push(...ruled);
    for (const { id } of [grant, ...ruled]) itemScopes[id] = scopeOfGrant(terms, policy);
  }
  return { items: [...grants, ...others], itemScopes };
}

export async function describeGrants(
  context: GateContext,
  { wanted, requester, why, isNotice }: GrantFacts,
): Promise<Description> {
  const [only] = wanted.length === 1 ? wanted : [];
  const verb = wanted.every(({ renews }) => renews) ? "renew" : "make";
  const sections: Section[] = [];
  for (const [index, one] of wanted.entries()) {
    const title = only ? "What to know" : `What to know about ${code(`grant.${index + 1}`)}`;
    sections.push({ title, body: bullets(await notesOn(context, one)), open: true });
  }
  const notes = [
    `${isNotice ? "First asked" : "Asked"} by ${nameOf(requester)}. The time runs from the yes. Every use goes to the ledger, and anyone with write access can end a grant at once.`,
    (await findFreeze(context.store.db, context.repo.id)) &&
      "This repo is frozen, so no grant is in force here until the thaw.",
    why && agentsWords(why),
  ];
  return {
    title: only
      ? `${verb === "renew" ? "go on letting" : "let"} ${termsText(only.terms)}`
      : `${verb} ${wanted.length} grants`,
    names: wanted.flatMap(({ terms }) => terms.globs),
    requester,
    notes: notes.filter((note) => typeof note === "string"),
    sections,
  };
}

async function notesOn(context: GateContext, { terms, renews }: WantedGrant): Promise<string[]> {
  const { to, because } = terms;
  const uses = renews ? ((await countUses(context.store.db, [{ id: renews }])).get(renews)?.count ?? 0) : 0;
  const notes = [
    renews && `It takes over from the grant ${code(renews)}, which was used ${count(uses, "time")}.`,
    because && `The reason given: ${code(because)}`,
    ...KINDS[terms.kind].notes(terms),
    to.type === "app" &&
      to.isUnconfirmed &&
      `⚠️ **Check that ${to.appId} is the App ID of ${code(to.name)}.** The app is private, so Kotharo cannot.`,
    ...(terms.repos ? await reachNotes(context, terms, terms.repos) : []),
  ];
  return notes.filter((note): note is string => Boolean(note));
}

async function reachNotes(context: GateContext, terms: GrantTerms, globs: string[]): Promise<string[]> {
  const { db } = context.store;
  const repos = (await activeRepos(db, context.repo.installationId)).filter((repo) => matchesRepo(globs, repo));
  const asked = [DEFAULT_RULE, ...rulesForGrant(terms, context)].map(ruleKey);
  const stricter: Repo[] = [];
  for (const repo of repos) {
    const policy = await rememberedPolicy(db, repo);
    const asksMore = policy && rulesForGrant(terms, { repo, policy }).some((rule) => !asked.includes(ruleKey(rule)));
    if (policy && (asksMore || whyForbidden(terms, policy))) stricter.push(repo);
  }
  const names = (some: Repo[]): string => list(some.map(({ name }) => code(name)).sort());
  const reach = `It matches ${count(repos.length, "repo")} today${repos.length > 0 ? ` (${names(repos)})` : ""}, and **also covers matching repos that are added later**.`;
  const caveat = `It is in force in a repo only if this yes meets that repo's own settings. They are stricter in ${names(stricter)}, so it may have to be asked there.`;
  return stricter.length > 0 ? [reach, caveat] : [reach];
}
