import { dangersWhere } from "../../core/approval/danger.ts";
import { type Involved, type Item, mayPass } from "../../core/approval/request.ts";
import type { Ending } from "../../core/cards/view.ts";
import { laneOf } from "../../core/changes/lane.ts";
import { STOPS } from "../../core/policy/actions.ts";
import { patternsOf, rulesFor } from "../../core/policy/match.ts";
import { branchRef } from "../../core/refs.ts";
import { fullName } from "../../core/repo.ts";
import { code } from "../../core/text.ts";
import { isObserved } from "../../engine/context.ts";
import type { Reading, ThreadContext } from "../../engine/gate.ts";
import { inputsOf, ReviewInput } from "../../engine/inputs.ts";
import type { Pull } from "../../github/pull.ts";
import { listPushers } from "../../github/pulls.ts";
import { dangersOfImpact } from "../shared/impact/impact.ts";
import { inherit } from "../shared/inherited/inherit.ts";
import { type MergeFacts, type MergeRequest, mergeScope } from "../shared/merge-requests.ts";
import { meetsDeletionRules } from "../shared/merged-branches.ts";
import { PROPOSAL_PREFIX, proposer, rewritersOf } from "../shared/on-behalf.ts";
import { setTickets } from "../shared/risks/closing-pulls.ts";
import { risksOfPull } from "../shared/risks/risks.ts";
import { addAndListRisks } from "../shared/risks/table.ts";
import { readAgentWait } from "./agent-wait.ts";
import { measure, trackCommits } from "./change.ts";
import { contentText } from "./content.ts";
import { mergeBaseChangedAt } from "./early-yes.ts";
import { mergeAllowance } from "./granted.ts";
import { handoffSection } from "./handoff-section.ts";
import { PullInput } from "./inputs.ts";
import { targetOf } from "./open.ts";
import { brokenSettings, describeMerge, mergeEnding, mergeItem, stopItem } from "./view.ts";

export async function readMerge(context: ThreadContext, request: MergeRequest): Promise<Reading<MergeFacts> | Ending> {
  const { repo, policy, store } = context;
  const { pull } = context.thread;
  const before = request.facts;
  if (pull?.state !== "open") {
    return mergeEnding(pull, mayPass(request.state) && request.sha === pull?.head, request.decision?.verdict);
  }
  if (isObserved(context))
    return { state: "closed", label: "Not held", text: "`KOTHARO_OBSERVE` has the app only record in this repo." };
  const base = await targetOf(context, pull);
  const patterns = patternsOf(policy, repo.defaultBranch, base);
  if (patterns.length === 0)
    return { state: "closed", label: "Not held", text: `It now goes into ${code(base)}, which is not long-lived.` };

  const { compared, impact } = await measure(context, pull, base, before);
  const { mergeBase } = compared;
  const { found } = impact;
  const lane = laneOf(pull);
  const stops = STOPS.filter(
    (stop) => before.stops.includes(stop) || policy.stops[lane].some(({ value }) => value === stop),
  );
  const isDeletable = pull.fork === undefined && patternsOf(policy, repo.defaultBranch, pull.branch).length === 0;
  const deletesBranch = context.deletesMergedBranches && isDeletable;
  const mergeRules = rulesFor(policy, fullName(repo), "merge").filter(({ when }) => !when);
  const coversDeletion =
    isDeletable &&
    (before.coversDeletion === true || request.state !== "approved") &&
    meetsDeletionRules(context, pull.branch, mergeRules);
  const risks = await addAndListRisks(store.db, repo.id, pull.number, await risksOfPull(store.db, repo.id, pull));
  const content = contentText({ ...compared, base });
  const commits = await trackCommits(context, compared, before);

  const gates = await inherit(context, { ...request, content }, commits, risks);
  const items = [...stops.map(stopItem), mergeItem(pull, base, deletesBranch), ...found.items, ...gates.items];

  const announced = inputsOf(context, PullInput).flatMap(({ head, earlier }) => [earlier ?? head, head]);
  const heads = [...new Set([...before.heads, ...announced, pull.head])];
  const tickets = pull.tickets.map(({ repoId, number }) => ({ repoId, number }));
  await setTickets(store.db, repo, pull.number, before.tickets, tickets);
  const pushed = await pushersOf(context, pull, before, items);
  const involved = await involvedIn(context, pull, pushed.pushers);
  const quiet = before.quiet && heads.length === 1 && context.inputs.every(({ data }) => data.kind === "backfill");
  const facts = { base, patterns, heads, stops, tickets, compared, commits, involved, impact, deletesBranch, quiet };
  const changedAt = await mergeBaseChangedAt(context, base, compared, before);
  const handoff = await handoffSection(context, pull, found);
  const agent = await readAgentWait(context, pull.number, pull.head);
  const shownLane = stops.length > 0 ? lane : undefined;
  const description = describeMerge(pull, base, shownLane, found, handoff, coversDeletion && !deletesBranch);
  return {
    sha: pull.head,
    quiet,
    facts: { ...facts, ...pushed, coversDeletion, mergeBaseChangedAt: changedAt },
    description: {
      ...description,
      sections: [...agent.sections, ...description.sections],
      change: { from: mergeBase, to: pull.head, pull: pull.number },
    },
    question: {
      content,
      handle: pull.head,
      earlierHandles: heads.filter((head) => head !== pull.head),
      isUnannounced: announced.length === 0 && request.content === "",
      meaningSince: Math.max(pull.retargetedAt ?? 0, changedAt ?? 0),
      items,
      involved: [...involved, ...gates.involved],
      scope: mergeScope(facts),
      blocker: brokenSettings(found.errors),
      ...agent.waiting,
      allowance: await mergeAllowance(context, { pull, base, mergeBase, items, commits, ...pushed }),
      repairsSettings: found.onlySettings,
      dangers: [...dangersOfImpact(found), ...dangersWhere({ draft: pull.draft })],
    },
  };
}

/** Webhooks name most pushers. The activity log names all, and is read only when a verdict can depend on it. */
async function pushersOf(
  context: ThreadContext,
  pull: Pull,
  before: MergeFacts,
  items: Item[],
): Promise<Pick<MergeFacts, "pushers" | "pushersUpTo">> {
  const reviewed = context.thread.reviews.length + inputsOf(context, ReviewInput).length > 0;
  const matters =
    reviewed ||
    items.some((item) =>
      rulesFor(context.policy, fullName(context.repo), item.action).some(({ self, when }) => !self || when?.authors),
    );
  const logged = matters && before.pushersUpTo !== pull.head ? await listPushers(context.api, context.repo, pull) : [];
  const announced = inputsOf(context, PullInput).flatMap(({ pusher }) => pusher ?? []);
  // GitHub names the app as the pusher of a force-push that it made for someone.
  const rewriters =
    pull.fork === undefined ? await rewritersOf(context.repo.id, branchRef(pull.branch)).get(context.store.db) : [];
  return {
    pushers: [...new Set([...before.pushers, ...announced, ...logged, ...(rewriters ?? [])])],
    pushersUpTo: matters ? pull.head : before.pushersUpTo,
  };
}

async function involvedIn({ repo, store }: ThreadContext, pull: Pull, pushers: number[]): Promise<Involved[]> {
  const { author, assigners, branch } = pull;
  const requester = branch.startsWith(PROPOSAL_PREFIX) ? await proposer(repo.id, branch).get(store.db) : undefined;
  return [
    ...(requester === undefined ? [] : [{ id: requester, as: "requester" } as const]),
    { id: author.id, as: "author" },
    ...pushers.map((id): Involved => ({ id, as: "pusher" })),
    ...assigners.map((id): Involved => ({ id, as: "assigner" })),
  ];
}
