import type { Person } from "../core/approval/person.ts";
import type { Question } from "../core/approval/request.ts";
import type { ParsedCard } from "../core/cards/parse-card.ts";
import type { Decision, Description, Ending, GoAhead, View } from "../core/cards/view.ts";
import type { SettingsFile } from "../core/policy/policy.ts";
import type { Draft, Request } from "../core/request.ts";
import type { Comment, Thread } from "../github/thread.ts";
import type { StoredInput } from "../store/inputs.ts";
import type { GateRequests } from "../store/requests.ts";
import type { Session } from "../store/store.ts";
import type { Job, PolicyContext, RepoJob } from "./context.ts";
import type { SharedInput } from "./inputs.ts";
import type { People } from "./people.ts";

/** What a gate is given. The policy, and the thread if there is one, were read at the start of this run. */
export interface GateContext extends PolicyContext, Pick<Job<SharedInput>, "failures" | "once"> {
  readonly thread?: Thread;
  /** The inputs that are pending for this run, mostly from webhooks. */
  readonly inputs: readonly StoredInput<SharedInput>[];
  /** The settings files behind the policy. */
  readonly files: SettingsFile[];
  readonly profileNote?: string;
  readonly isPrivate: boolean;
  readonly deletesMergedBranches: boolean;
  readonly people: People;
  /** Someone asked for everything to be read and written again. */
  readonly recheck: boolean;
}

export interface ThreadContext extends GateContext {
  readonly thread: Thread;
}

/** What a gate finds when it reads an open request. */
export interface Reading<Facts = unknown> {
  question: Question;
  description: Description;
  /** Stored with the request, and given back to the gate at the next reading. */
  facts: Facts;
  sha: string | null;
  /** Make no card yet, and send no notice. */
  quiet?: boolean;
}

/** A request whose verdict is stored. */
export type Decided<R extends Request> = R & { decision: Decision; view: View };

/**
 * Gates differ only in how they read facts and carry out a verdict. Answers, verdicts, cards and the ledger are the
 * engine's. Each method may run again after a crash at any point, so it reads before it writes.
 */
export interface Gate<R extends Request = Request, Context extends GateContext = GateContext> {
  requests: GateRequests<R>;
  /** The request as it stands on GitHub now, or how it has ended. */
  read(context: Context, request: R): Promise<Reading<R["facts"]> | Ending>;
  /** Whether a yes for an earlier content is also one for the current content. */
  carries?(context: Context, earlier: string, current: string): Promise<boolean>;
  /** Makes GitHub agree with the verdict. Gives an ending if that ends the request, or "shown" if people now see its items. */
  carryOut(context: Context, request: Decided<R>): Promise<Ending | "shown" | undefined>;
  /** Whether the asker may now act by itself, such as merge. Called after a yes has been carried out. */
  goAhead?(context: Context, request: Decided<R>): Promise<GoAhead | undefined>;
  /** For a request that is done: whether its yes was for one use, so that an agent must not act on it again. */
  isUsedUp?(request: R): boolean;
  /** Whether a freeze holds the request: true for a merge, a ref change or a deploy. */
  isFreezable?(request: R): boolean;
  /** Who may withdraw the request. Without this, nobody can. */
  askerOf?(request: R): Person | undefined;
  /** Clears up after a request has ended. It is run until it succeeds once. */
  tidy?(context: Context, request: R): Promise<void>;
  /** The commits and pull requests that a yes would ship. The request inherits their denials and risk gates. */
  brings?(request: R): { shas: string[]; pulls: number[]; cutOff: boolean } | undefined;
  /** Sweeps have a request of this age read again, so that it can end. */
  expiresAfterMs?: number;
  pullRequest?: PullRequestHooks<R>;
  restore?: RestoreHooks<R, Context>;
}

/**
 * For the gate whose request is a pull request itself, keyed by its number. That request is read in every run of its
 * thread, reviews answer it, and a failure to read it fails the whole run.
 */
export interface PullRequestHooks<R extends Request> {
  /** Starts reads that will probably be needed, while the thread is being read. */
  prefetch(job: RepoJob<SharedInput>): void;
  /** The request that this thread should have. One with the same key that had ended goes on, with its answers. */
  discover(context: ThreadContext): Promise<Draft<R> | undefined>;
  /** Names something that a webhook has announced and GitHub does not show yet. */
  findMissing(context: ThreadContext): Promise<string | undefined>;
  /** Holds the pull request's checks while the job waits for what `findMissing` named. */
  holdWhileWaiting(context: ThreadContext): Promise<void>;
  stopWaiting(context: ThreadContext): Promise<void>;
  showFailure(job: RepoJob<SharedInput>, error: unknown): Promise<void>;
  /** Runs in the transaction that stores the verdict and marks the inputs as handled. */
  onInputsHandled(context: GateContext, session: Session): Promise<void>;
}

/** What a gate knows of the gap: the time between a backup and its restore, which the database has lost. */
export interface RestoreHooks<R extends Request, Context> {
  /** True if this card, posted during the gap, was for the same request. The id on the card was lost with the gap. */
  hadCard?(request: R, description: Description, card: Comment & ParsedCard): boolean;
  /** For a gate with better evidence than the card: how a request that the backup has as open has ended since. */
  findEnding?(context: Context, request: R): Promise<{ ending: Ending; facts: R["facts"] } | undefined>;
  /** Redoes the database writes of a request that ended during the gap. `shownId` is the id that its card shows. */
  recover?(context: Context, request: R, shownId: string, ending: Ending): Promise<void>;
  /** The logins whose yeses from before the restore are known to be unused, and not to have been taken back. */
  unusedYeses?(context: Context): Promise<string[]>;
}

export function isEnding(found: Reading | Ending): found is Ending {
  return "label" in found;
}
