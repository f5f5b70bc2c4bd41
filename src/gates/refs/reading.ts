import { type Danger, dangersWhere } from "../../core/approval/danger.ts";
import { type Involved, type Item, isOpen } from "../../core/approval/request.ts";
import { READING_TIME_MS } from "../../core/approval/target.ts";
import { problemLine } from "../../core/cards/settings.ts";
import { STOPS } from "../../core/policy/actions.ts";
import type { Scope } from "../../core/policy/scope.ts";
import { branchRef, classOf, isTag, NO_SHA, type RefSwap, shortName } from "../../core/refs.ts";
import { bullets, code, paragraphs } from "../../core/text.ts";
import type { RepoContext } from "../../engine/context.ts";
import type { GateContext, Reading } from "../../engine/gate.ts";
import { isBranchInUse } from "../../github/pulls.ts";
import { type CommitRange, commitsOnlyIn } from "../../github/ref-history.ts";
import { readObject, readRef } from "../../github/refs.ts";
import { threadRequests } from "../../store/requests.ts";
import { rangeBetween } from "../shared/commits-brought.ts";
import { dangersOfImpact, readImpact } from "../shared/impact/impact.ts";
import { mergeRequests } from "../shared/merge-requests.ts";
import { readOpenGates } from "../shared/risks/of-range.ts";
import { isCleanRebase } from "../shared/same-change.ts";
import { allowanceOf, coveringGrant, coveringPull } from "./allowance.ts";
import {
  askers,
  hasDenial,
  type Loss,
  type RefChange,
  type RefFacts,
  type RefRequest,
  requestsBeside,
  swapsOf,
} from "./facts.ts";
import { OFFER, readOffer } from "./grant-offer.ts";
import { scopeOfChange } from "./scope.ts";
import { readSkipped } from "./skipped.ts";
import { describeRequest, itemsOf, type ReadChange, refText, whereAsked } from "./view.ts";

const NOTHING: CommitRange = { total: 0, commits: [], unrelated: false };

/** What a request asks about one of its refs. */
interface RefQuestion {
  change: ReadChange;
  /** The action itself comes first. */
  items: [Item, ...Item[]];
  stops: Item[];
  involved: Involved[];
  scope: Scope;
  blocker?: string;
}

/** What an open request asks, and what its card says. */
export async function readRequest(context: GateContext, request: RefRequest): Promise<Reading<RefFacts>> {
  const content = swapsOf(request.facts)
    .map(({ ref, from, to }) => `${ref} ${from} ${to}`)
    .join("\n");
  const parts: RefQuestion[] = [];
  for (const change of request.facts.changes) parts.push(await readPart(context, { ...request, content }, change));
  const facts = { ...request.facts, changes: parts.map(({ change }) => change) };
  const denied = await findBlockingDenial(context, request);
  return {
    facts,
    sha: request.sha,
    description: describeRequest(facts, request.createdAt),
    question: {
      content,
      handle: request.id,
      earlierHandles: facts.staged?.replaces ? [facts.staged.replaces] : [],
      followsAnother: await followsAnother(context, request),
      items: [...itemsOfAll(parts), ...(await readOffer(context, facts, parts[0]))],
      itemScopes: { ...scopesOfAll(parts), [OFFER]: parts[0]?.scope ?? {} },
      involved: [
        ...askers(facts).map((id) => ({ id, as: "requester" }) as const),
        ...parts.flatMap(({ involved }) => involved),
      ],
      blocker:
        parts.find(({ blocker }) => blocker)?.blocker ??
        (denied &&
          `Request ${code(denied.id)}${whereAsked(denied)} was denied. This one can be answered once that denial is lifted or has expired.`),
      dangers: [...new Set(parts.flatMap(({ change }) => dangersOf(context, facts, change)))],
      waiter: facts.agent && "agent",
      allowance: allowanceOf(facts),
    },
  };
}

async function readPart(context: GateContext, request: RefRequest, stored: RefChange): Promise<RefQuestion> {
  const { facts } = request;
  const { swap } = stored;
  const refClass = classOf(context, swap.ref);
  const loss = stored.loss ?? (await readLoss(context, swap));
  const lands = refClass === "long-lived" && swap.to !== NO_SHA;
  const arrival = lands ? await readLongLivedImpact(context, stored) : {};
  const coveredBy = await coveringPull(context, facts, swap);
  const grantId = coveredBy ? undefined : await coveringGrant(context, facts, swap);
  const change: ReadChange = { swap, loss, ...arrival, coveredBy, grantId };
  const gates =
    change.brings && (await readOpenGates(context, { ...request, restores: facts.kind === "restore" }, change.brings));
  const skipped = await readSkipped(context, request, change);
  const [action, ...others] = itemsOf(facts.kind, change, context.repo.defaultBranch);
  const role = refClass === "short-lived" ? undefined : "maintain";
  const authorIds = [...askers(facts), ...skipped.involved.map(({ id }) => id)];
  return {
    change: { ...change, deniedPull: skipped.deniedPull },
    scope: { ...(await scopeOfChange(context, change)), authorIds, byAgent: facts.agent !== undefined },
    items: [{ ...action, role }, ...others, ...(gates?.items ?? [])],
    stops: skipped.stops,
    involved: [...skipped.involved, ...(gates?.involved ?? [])],
    blocker: whyImpossible(context, facts, change) ?? skipped.blocker,
  };
}

function dangersOf(context: GateContext, { backup }: RefFacts, { swap, loss, impact }: ReadChange): Danger[] {
  const own = dangersWhere({
    irreversible: !backup,
    "loses-commits": loss.lost.total > 0 && loss.sameAgainst === undefined,
    "closes-pulls": loss.inUse,
    "protected-ref": classOf(context, swap.ref) !== "short-lived",
  });
  return [...own, ...(impact ? dangersOfImpact(impact) : [])];
}

/** The items in card order: stops, each ref's action, then the rest. With several refs, ids end in the ref's number. */
function itemsOfAll(parts: RefQuestion[]): Item[] {
  const stops = STOPS.flatMap((id) => parts.flatMap((part) => part.stops).find((stop) => stop.id === id) ?? []);
  const lists = parts.map((part, index) => (parts.length === 1 ? part.items : numberedItems(part, index)));
  return [...stops, ...lists.flatMap((items) => items.slice(0, 1)), ...lists.flatMap((items) => items.slice(1))];
}

function numberedItems({ items, change }: RefQuestion, part: number): Item[] {
  return items.map((item, place) => ({
    ...item,
    id: numberedId(item, part),
    text: place === 0 ? item.text : `${item.text} (${refText(change.swap.ref)})`,
  }));
}

function numberedId({ id }: Item, part: number): string {
  return `${id}.${part + 1}`;
}

/** Each item has its ref's scope. A stop is shared by all refs, so with several it gets every rule that might apply. */
function scopesOfAll(parts: RefQuestion[]): Record<string, Scope> {
  return Object.fromEntries(
    parts.flatMap(({ items, stops, scope }, index) =>
      parts.length === 1
        ? [...stops, ...items].map(({ id }) => [id, scope])
        : items.map((item) => [numberedId(item, index), scope]),
    ),
  );
}

/** Whether another ref request in the thread had just closed. A bare approve meant for that one must not count. */
async function followsAnother({ store, repo }: GateContext, { thread, createdAt }: RefRequest): Promise<boolean> {
  if (thread === undefined) return false;
  return (await threadRequests(store.db, repo.id, thread))
    .filter(({ gate, state }) => gate === "ref" && state === "closed")
    .some((other) => other.createdAt <= createdAt && other.changedAt >= createdAt - READING_TIME_MS);
}

async function readLoss(context: GateContext, swap: RefSwap): Promise<Loss> {
  const { api, repo } = context;
  const [from, to] = await Promise.all(
    [swap.from, swap.to].map((sha) => (sha === NO_SHA ? undefined : readObject(api, repo, sha))),
  );
  const trunk = branchRef(repo.defaultBranch);
  const deletesBranch = swap.to === NO_SHA && !isTag(swap.ref);
  const lost = from?.commit ? await commitsOnlyIn(api, repo, from.commit, to?.commit ?? trunk) : NOTHING;
  const isComparable = lost.total > 0 && !lost.unrelated && !lost.tooLarge;
  return {
    lost,
    sameAgainst: isComparable ? await readSameAgainst(context, swap) : undefined,
    gained: to?.commit ? await commitsOnlyIn(api, repo, to.commit, from?.commit ?? trunk) : undefined,
    dropsAnnotation: from !== undefined && from.sha !== from.commit && to !== undefined && to.sha === to.commit,
    inUse: deletesBranch && (await isBranchInUse(api, repo, shortName(swap.ref))),
  };
}

/** The impact and the commits of a change that reaches a long-lived branch without a pull request. */
async function readLongLivedImpact(
  context: GateContext,
  change: RefChange,
): Promise<Pick<RefChange, "impact" | "brings">> {
  const { api, repo, policy } = context;
  const { from, to } = change.swap;
  const base = from === NO_SHA ? ((await readRef(api, repo, branchRef(repo.defaultBranch))) ?? to) : from;
  const impact =
    change.impact?.policy === policy.digest
      ? change.impact
      : { ...(await readImpact(context, base, to)), policy: policy.digest };

  return { impact, brings: change.brings ?? (await rangeBetween(context, base, to)) };
}

function whyImpossible(
  context: GateContext,
  { kind, staged, requester }: RefFacts,
  { swap, impact }: RefChange,
): string | undefined {
  const name = code(shortName(swap.ref));
  if (staged) {
    const withdraw = `Delete ${code(shortName(staged.ref))} to close this request.`;
    if (swap.from === NO_SHA) return `There is no branch ${name}. A new branch needs no force-push. ${withdraw}`;
    if (swap.from === swap.to) return `${name} is at that commit already. ${withdraw}`;
    if (!requester) return `GitHub did not say who pushed this. ${withdraw} Then push it again.`;
  }
  if (swap.to === NO_SHA && swap.ref === branchRef(context.repo.defaultBranch)) {
    return `${name} is the default branch, which GitHub never deletes. Make another branch the default first.`;
  }
  if (kind === "restore" || !impact?.errors.length) return undefined;
  return paragraphs("It would break a settings file. Fix this and ask again:", bullets(impact.errors.map(problemLine)));
}

/** Asking again, in another thread, with other refs or with another push, does not get round a denial. */
export async function findBlockingDenial(context: RepoContext, request: RefRequest): Promise<RefRequest | undefined> {
  const { facts } = request;
  const isSameChange = (other: RefFacts): boolean =>
    swapsOf(other).some((theirs) =>
      swapsOf(facts).some(
        ({ ref, from, to }) =>
          theirs.ref === ref && theirs.from === from && (theirs.to === to || (other.staged && facts.staged)),
      ),
    );
  // Of two denied requests only one is blocked, so that the other can still be answered.
  const blocks = (other: RefRequest): boolean => other.state === "denied" || (hasDenial(other) && !hasDenial(request));
  return (await requestsBeside(context, request)).find((other) => blocks(other) && isSameChange(other.facts));
}

/** The long-lived branch against which a force-push of a short-lived branch leaves its change the same. */
async function readSameAgainst(context: GateContext, { ref, from, to }: RefSwap): Promise<string | undefined> {
  const { repo, store } = context;
  if (to === NO_SHA || classOf(context, ref) !== "short-lived") return undefined;
  const pull = (await mergeRequests.forSha(store.db, repo.id, from)).find(({ state }) => isOpen(state));
  const base = pull?.facts.base ?? repo.defaultBranch;
  return (await isCleanRebase(context, branchRef(base), from, to)) ? base : undefined;
}
