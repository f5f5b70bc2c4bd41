import { createOnce } from "../core/once.ts";
import { branchRef, NO_SHA } from "../core/refs.ts";
import type { Request } from "../core/request.ts";
import { short } from "../core/text.ts";
import type { RepoContext } from "../engine/context.ts";
import type { LoggedMove } from "../github/ref-history.ts";
import { type Breach, breachesOfRef } from "../store/breaches.ts";
import { type Finding, type Row, rowOf } from "./report.ts";
import { type Step, type Timeline, timeOf } from "./timeline.ts";
import { CLOCK_SKEW_MS, Yeses } from "./yeses.ts";

const NO_RECORD: Finding = {
  verdict: "unapproved",
  note: "No pull request was merged as it, and GitHub lists no push of it.",
};
const NO_YES: Finding = { verdict: "unapproved", note: "Kotharo has no yes for it." };

interface Span {
  breach: Breach;
  /** The breach's commits that are still to be judged. If it made the branch, it has none listed and ends at a yes. */
  shas?: Set<string>;
}

/** Turns the steps of a timeline into rows. It must be given them in order, newest first. */
export class Judge {
  /** How many breaches it has left out because a restore undid them. */
  restored = 0;
  readonly #context: RepoContext;
  readonly #timeline: Timeline;
  readonly #branch: string;
  readonly #start: number;
  readonly #yeses: Yeses;
  readonly #once = createOnce();
  /** The breaches that a step has been matched with. */
  readonly #matched = new Set<Breach>();
  /** The ids of the requests behind the steps so far. A breach counts as restored only if its restore is among them. */
  readonly #requestsMet = new Set<string>();
  /** One breach can span several steps, as when a merge queue lands a group. This is the last that the walk met. */
  #span?: Span;

  /** `start` is when the audited span begins. */
  constructor(context: RepoContext, timeline: Timeline, branch: string, start: number) {
    this.#context = context;
    this.#timeline = timeline;
    this.#branch = branch;
    this.#start = start;
    this.#yeses = new Yeses(context);
  }

  /** Whether the app saw this step happen. */
  async hasRecordOf(step: Step): Promise<boolean> {
    if (await this.#breachOf(step)) return true;
    return step.kind === "merge" && (await this.#yeses.ofMerge(step.merges[0], this.#branch)).verdict !== "unapproved";
  }

  async rowsOf(step: Step): Promise<Row[]> {
    if (step.kind !== "move") return this.#judge(step);
    const { move, deletion } = step;
    const request = await this.#yeses.requestBehind(move);
    if (request) this.#requestsMet.add(request.id);
    const earlier = deletion && deletion.at >= this.#start ? await this.#rowsOfDeletion(deletion) : [];
    return [...(await this.#judge(step, request)), ...earlier];
  }

  async #rowsOfDeletion(move: LoggedMove): Promise<Row[]> {
    return this.#judge({ kind: "move", sha: move.from, move }, await this.#yeses.requestBehind(move));
  }

  /** `request` is the one that the app made this step for. */
  async #judge(step: Step, request?: Request): Promise<Row[]> {
    const own = request ? undefined : await this.#breachOf(step);
    // Grant uses and exemptions are stored by short name, which a tag can share. So a recorded breach goes first.
    const allowed = step.kind === "move" && !request && !own ? await this.#yeses.ofAllowedMove(step.move) : undefined;
    const rows = await this.#rowsByYeses(step, request ? await this.#yeses.ofRequest(request) : allowed);
    const lacking = new Set(rows.filter(({ verdict }) => verdict === "unapproved"));
    const hasYes = rows.length > 0 && lacking.size === 0;
    if (own) await this.#enter(own);
    else this.#leaveUnlessSpanned(step, hasYes);
    const breach = this.#span?.breach;
    if (!breach) return rows;

    if (own && lacking.size === 0) {
      // A breach with no unapproved row: a merge landed more than was approved, or a new branch brought new commits.
      rows[0] ??= rowOf(step.sha, "create", step.kind === "move" ? step.move : undefined, NO_YES);
      lacking.add(rows[0]);
    }
    if (breach.state === "restored") return rows.filter((row) => !lacking.has(row));
    const finding = await this.#yeses.ofBreach(breach);
    return rows.map((row) => (lacking.has(row) ? { ...row, approvers: [], proof: null, ...finding } : row));
  }

  async #enter(breach: Breach): Promise<void> {
    const { sha: to = NO_SHA, move: { from = NO_SHA } = {}, action, state } = breach;
    this.#matched.add(breach);
    if (state === "restored") this.restored += 1;
    if (from === NO_SHA) {
      this.#span = { breach };
      return;
    }
    const commits = action === "merge" ? await this.#timeline.commitsOf({ from, to }) : [];
    this.#span = { breach, shas: new Set(commits.slice(1).map(({ sha }) => sha)) };
  }

  #leaveUnlessSpanned({ sha }: Step, hasYes: boolean): void {
    const shas = this.#span?.shas;
    const isSpanned = shas ? shas.delete(sha) : !hasYes;
    if (!isSpanned) this.#span = undefined;
  }

  async #rowsByYeses(step: Step, covered: Finding | undefined): Promise<Row[]> {
    if (step.kind === "unknown") return [rowOf(step.sha, "unknown", undefined, NO_RECORD)];
    if (step.kind === "merge") {
      const findings: Finding[] = [];
      for (const merge of step.merges) findings.push(await this.#yeses.ofMerge(merge, this.#branch));
      const worst = findings.find(({ verdict }) => verdict === "unapproved") ?? findings[0] ?? NO_YES;
      return [rowOf(step.sha, "merge", step.merges[0], worst)];
    }

    const { move } = step;
    if (move.to === NO_SHA) return [rowOf(move.from, "delete", move, covered ?? NO_YES)];
    // Making a branch needs no yes. The commits that it starts with are the next steps.
    if (move.from === NO_SHA) return covered ? [rowOf(move.to, "create", move, covered)] : [];
    if (!move.forced && !covered) return this.#rowsOfPush(move);
    const added = (await this.#timeline.commitsOf(move)).map(({ sha }) => sha);
    const replaced = move.forced ? { note: `It replaced ${short(move.from)}.` } : {};
    const how = move.forced ? "force-push" : "push";
    return (added.length > 0 ? added : [move.to]).map((sha) =>
      rowOf(sha, how, move, { ...replaced, ...(covered ?? NO_YES) }),
    );
  }

  /** People can also merge an approved pull request on their own machine, and push the result. */
  async #rowsOfPush(move: LoggedMove): Promise<Row[]> {
    const commits = await this.#timeline.commitsOf(move);
    const rows: Row[] = [];
    for (const commit of commits) {
      const found = await this.#yeses.ofPushed(commit, move);
      rows.push(rowOf(commit.sha, "push", move, found?.finding ?? NO_YES));
      // The rest of the push is that pull request's own commits.
      if (found?.isHead) break;
    }
    return rows.length > 0 ? rows : [rowOf(move.to, "push", move, NO_YES)];
  }

  /** The first breach that the app recorded for this commit after the step, and that no later step has taken. */
  async #breachOf(step: Step): Promise<Breach | undefined> {
    const { store, repo } = this.#context;
    const isDeletion = step.kind === "move" && step.move.to === NO_SHA;
    const bases = step.kind === "merge" ? step.merges.map(({ base }) => base) : [];
    const refs = step.kind === "move" ? [step.move.ref] : [this.#branch, ...bases].map(branchRef);
    for (const ref of new Set(refs)) {
      const breach = (await this.#once(ref, () => breachesOfRef(store.db, repo.id, ref))).findLast(
        (one) =>
          one.sha === step.sha &&
          (one.action === "delete-ref") === isDeletion &&
          one.at >= (timeOf(step) ?? 0) - CLOCK_SKEW_MS &&
          (one.state !== "restored" || this.#requestsMet.has(one.settled?.requestId ?? "")) &&
          !this.#matched.has(one),
      );
      if (breach) return breach;
    }
    return undefined;
  }
}
