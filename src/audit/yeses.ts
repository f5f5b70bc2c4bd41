import { countedYeses } from "../core/approval/decide.ts";
import { loginOf } from "../core/approval/person.ts";
import { type Answer, mayPass } from "../core/approval/request.ts";
import { plainText } from "../core/cards/plain-text.ts";
import { createOnce } from "../core/once.ts";
import type { Action } from "../core/policy/actions.ts";
import { isSameSwap, NO_SHA, shortName } from "../core/refs.ts";
import type { Request } from "../core/request.ts";
import type { RepoContext } from "../engine/context.ts";
import { partsOf, refRequests } from "../gates/refs/facts.ts";
import { wasPartDone } from "../gates/refs/record-changes.ts";
import { findGrant } from "../gates/shared/grants/table.ts";
import { usesOn } from "../gates/shared/grants/uses.ts";
import { type MergeRequest, mergeRequestOf, mergeRequests } from "../gates/shared/merge-requests.ts";
import { isSameChange } from "../gates/shared/same-change.ts";
import { ownLogin } from "../github/api.ts";
import type { Commit, Merge } from "../github/commit-graph.ts";
import type { LoggedMove } from "../github/ref-history.ts";
import type { Breach } from "../store/breaches.ts";
import { exemptedAt } from "../store/ledger-search.ts";
import { findRequest } from "../store/requests.ts";
import type { Finding, Row } from "./report.ts";

/** The app's reading of GitHub's clock can be this far behind. */
export const CLOCK_SKEW_MS = 5000;

const EXEMPT: Finding = { verdict: "granted", note: "The operator has exempted it." };
const YES_NOT_KEPT = "Kotharo let it through after a yes, which was later taken back or lost with a backup.";

/** Finds the yes behind a change, in the app's database. */
export class Yeses {
  readonly #context: RepoContext;
  readonly #once = createOnce();

  constructor(context: RepoContext) {
    this.#context = context;
  }

  /** For a merge that GitHub made. */
  async ofMerge({ number, head, base }: Merge, branch: string): Promise<Finding> {
    const request = await mergeRequestOf(this.#context.store.db, this.#context.repo, number);
    const unapproved = (note: string): Finding => ({ verdict: "unapproved", pull: number, request: request?.id, note });
    if (!request) return unapproved("Kotharo never held this pull request.");
    if (request.sha !== head) return unapproved("It was merged at a commit that Kotharo never asked about.");
    if (![base, branch].includes(request.facts.base)) return unapproved(`It was asked for ${request.facts.base}.`);
    return hasPassed(request) ? this.#ofPull(request) : unapproved("It was merged without a yes.");
  }

  /** For a commit in a push: the approved pull request whose head it is, or whose head it merges and nothing more. */
  async ofPushed(
    { sha, parents }: Commit,
    push: LoggedMove,
  ): Promise<{ finding: Finding; isHead: boolean } | undefined> {
    const { store, repo } = this.#context;
    const [base = "", merged] = parents;
    for (const head of merged && parents.length === 2 ? [sha, merged] : [sha]) {
      const requests = await mergeRequests.forSha(store.db, repo.id, head);
      const request = requests.find(
        (one) => hasPassed(one) && one.facts.base === shortName(push.ref) && wasOpenAt(one, push.at),
      );
      if (request && (head === sha || (await isSameChange(this.#context, base, head, sha))))
        return { finding: await this.#ofPull(request), isHead: head === sha };
    }
    return undefined;
  }

  /** For a move that someone made with plain git: the grant or the exemption that let it through. */
  async ofAllowedMove(move: LoggedMove): Promise<Finding | undefined> {
    return (await this.#ofGrantUse(move)) ?? (await this.#ofExemption(move));
  }

  async ofBreach({ id, state, settled }: Breach): Promise<Finding> {
    if (state !== "acknowledged" || !settled) {
      const note = `It is breach ${id}. Restore it, or accept it with /kotharo ack ${id} <reason>.`;
      return { verdict: "unapproved", breach: id, note };
    }
    const request = await findRequest(this.#context.store.db, settled.requestId ?? "");
    const yes = request && (await this.ofRequest(request));
    const note = `Breach ${id} was accepted${settled.reason ? `: ${settled.reason}` : "."}`;
    return { ...yes, verdict: "acknowledged", approvers: settled.by, breach: id, note };
  }

  /** The request that the app carried out with this move. Only the app's own move counts: anyone could repeat it. */
  async requestBehind(move: LoggedMove): Promise<Request | undefined> {
    const { store, repo, github } = this.#context;
    if (!move.by?.bot || move.by.login !== (await ownLogin(github))) return undefined;
    const requests = await this.#once("ref requests", () => refRequests.changedSince(store.db, repo.id, 0));
    const carriedOut: Request[] = [];
    for (const request of requests) {
      const part = partsOf(request.id, request.facts).find(({ swap }) => isSameSwap(swap, move));
      if (part && (hasPassed(request) || (await wasPartDone(store.db, part.id)))) carriedOut.push(request);
    }
    const distance = ({ changedAt }: Request): number => Math.abs(changedAt - move.at);
    return carriedOut.sort((one, other) => distance(one) - distance(other))[0];
  }

  /** The app judged each use when it happened, by the grants then in force and the paths that it changed. */
  async #ofGrantUse(move: LoggedMove): Promise<Finding | undefined> {
    const { store, repo } = this.#context;
    const { ref, from, to, by } = move;
    const uses = await this.#once(`uses on ${ref}`, () => usesOn(store.db, repo.id, shortName(ref)));
    const use = uses.find(
      (one) => one.after_sha === to && one.before_sha === from && one.actor === by?.login && mayRecord(one, move),
    );
    return use && this.#ofGrant(use.grant_id);
  }

  async #ofExemption(move: LoggedMove): Promise<Finding | undefined> {
    const { store, repo } = this.#context;
    const { ref, from, to, by } = move;
    const entries = await exemptedAt(store.db, repo.id, shortName(ref), to === NO_SHA ? from : to);
    const isExempt = entries.some((one) => mayRecord(one, move) && (!one.actor || one.actor === (by && loginOf(by))));
    return isExempt ? EXEMPT : undefined;
  }

  async #ofPull(request: MergeRequest): Promise<Finding> {
    return { ...(await this.ofRequest(request)), pull: request.thread };
  }

  async ofRequest({ id, decision }: Request): Promise<Finding> {
    const allowance = decision?.verdict.allowance;
    if (allowance?.grantId) return this.#ofGrant(allowance.grantId);
    if (allowance)
      return { verdict: "granted", request: id, note: `No yes was needed: ${plainText(allowance.reason)}.` };
    const counted = decision ? countedYeses(decision.verdict) : [];
    const note = counted.length > 0 ? null : YES_NOT_KEPT;
    return { verdict: "approved", request: id, note, ...givenBy(counted) };
  }

  async #ofGrant(id: string): Promise<Finding> {
    const grant = await this.#once(`grant ${id}`, () => findGrant(this.#context.store.db, id));
    const note = `Grant ${id} covered it.`;
    return { verdict: "granted", request: grant?.requestId, ...givenBy(grant?.yeses ?? []), note };
  }
}

/** A request is still open until its job has heard that it was carried out. */
function hasPassed({ state }: Request): boolean {
  return state === "done" || mayPass(state);
}

/** The yes to a pull request is used up by its merge, so it covers no later push of the same commits. */
function wasOpenAt({ state, changedAt }: Request, at: number): boolean {
  return state !== "done" || changedAt >= at - CLOCK_SKEW_MS;
}

/** Whether a stored row can be of this move: it is of the same action, and was not stored before the move. */
function mayRecord(row: { action: string | null; at: number }, { to, forced, at }: LoggedMove): boolean {
  const action: Action = to === NO_SHA ? "delete-ref" : forced ? "force-push" : "merge";
  return row.action === action && row.at >= at - CLOCK_SKEW_MS;
}

function givenBy(yeses: Pick<Answer, "by" | "via">[]): Pick<Row, "approvers" | "proof"> {
  const weakest = yeses.find(({ via }) => via !== "passkey") ?? yeses[0];
  return { approvers: [...new Set(yeses.map(({ by }) => by.login))], proof: weakest?.via ?? null };
}
