import type { Person } from "../core/approval/person.ts";
import type { Item } from "../core/approval/request.ts";
import type { Move, RefSwap } from "../core/refs.ts";
import type { Repo } from "../core/repo.ts";
import type { Request } from "../core/request.ts";
import type { Settings } from "../github/settings.ts";
import type { Db, Session } from "../store/store.ts";
import type { AskHandlers } from "./ask.ts";
import type { Command } from "./commands/command.ts";
import type { PolicyContext, PolicyJob, RepoContext } from "./context.ts";
import type { EventHandlers } from "./events/handlers.ts";
import type { Gate, GateContext } from "./gate.ts";
import type { SharedInput } from "./inputs.ts";
import type { JobRunner } from "./jobs/run.ts";
import type { LoadedPolicy } from "./policy/load.ts";
import type { Services } from "./services.ts";

/** Everything that one folder of gates/ adds to the app. The engine knows features only through this. */
export interface Feature extends Partial<Hooks> {
  gate?: Gate;
  commands?: Command[];
  /** What agents can ask it for. */
  asks?: AskHandlers;
  /** Makes, or joins, a request to put back what a backup holds. Throws `AskRefused` if it cannot. */
  askToRestore?(context: RepoContext, backup: string, asker: Person): Promise<Request>;
  events?: EventHandlers;
  jobs?: JobRunner[];
}

/** Calls that the engine and other features make to a feature. Features use these instead of importing each other. */
export interface Hooks {
  /** A repo's job has read its settings. */
  reconcileRepo(job: PolicyJob<SharedInput>, settings: Settings, loaded: LoadedPolicy): Promise<void>;
  /** The set of long-lived branches has changed, or the app has begun to enforce in the repo. */
  onHeldBranchesChanged(context: PolicyContext): Promise<void>;
  /** Queues jobs to check everything in the repo that a lost webhook could have changed. */
  rescan(session: Session, repo: Repo): Promise<void>;
  /** Ends what has run out of time. It is called every few seconds, so it makes no GitHub call. `now` is GitHub's. */
  endExpired(services: Services, now: number): Promise<void>;
  /** The item that holds the repo's merges, ref changes and deploys while it is frozen. */
  freezeItem(context: RepoContext): Promise<Item | undefined>;
  /** Someone may have lost access to repos of this installation. */
  onAccessChanged(session: Session, installationId: number): Promise<void>;
  onRepoRemoved(db: Db, repo: Repo): Promise<void>;
  /** True if the answers just handled change what the loaded requests ask, so that their gates must read them again. */
  needsRereading(context: GateContext): Promise<boolean>;
  /** The verdicts of these requests are stored, and are about to be carried out. */
  afterVerdicts(context: GateContext, requests: Request[]): Promise<void>;
  /** An agent that waits for this request is about to hear of its yes, and will act on it at once. */
  beforeAgentProceeds(context: RepoContext, request: Request): Promise<void>;
  /** One of the app's own issues has taken over from another. */
  onIssueReplaced(db: Db, repo: Repo, from: number, to: number): Promise<void>;
  /** Another repo, with another profile, now has the profile repo's name. `context.policy` is from the old one. */
  onProfileRepoReplaced(
    context: PolicyContext,
    formerNodeId: string,
    now: { nodeId: string; name: string },
  ): Promise<void>;
  /** A job has given up until someone helps. `problem` is Markdown, and `key` stays the same while it lasts. */
  onStalled(context: RepoContext, key: string, problem: string): Promise<void>;
  /** Breaches are being reported, in this transaction. Each text is one line of Markdown, and `key` names the group. */
  onBreaches(context: RepoContext, session: Session, key: string, texts: string[]): Promise<void>;
  onRefMoved(context: PolicyContext, move: RefSwap): Promise<void>;
  /** The app is about to move a ref for a request. */
  beforeOwnMove(context: RepoContext, requestId: string, swap: RefSwap): Promise<void>;
  /** A request that was passed to `beforeOwnMove` has ended, whether or not the ref moved. */
  afterOwnMove(context: RepoContext, requestId: string, swap: RefSwap): Promise<void>;
  /** Whether the feature's yeses cover all the commits that a long-lived branch has gained. `key` names the move. */
  coversMove(context: PolicyContext, move: Move, key: string): Promise<boolean>;
}

type WithFeatures = Pick<Services, "features">;

/** Calls a hook of every feature that has it, in order, and gives their results. */
export async function callHook<Name extends keyof Hooks>(
  { features }: WithFeatures,
  name: Name,
  ...args: Parameters<Hooks[Name]>
): Promise<unknown[]> {
  const results: unknown[] = [];
  for (const feature of features) {
    const hook = feature[name] as ((...given: typeof args) => Promise<unknown>) | undefined;
    if (hook) results.push(await hook(...args));
  }
  return results;
}

export function gatesOf({ features }: WithFeatures): Gate[] {
  return features.flatMap(({ gate }) => gate ?? []);
}

export function gateOf(services: WithFeatures, request: Pick<Request, "gate">): Gate {
  const gate = gatesOf(services).find(({ requests }) => requests.gate === request.gate);
  if (!gate) throw new Error(`This version of Kotharo has no gate called ${request.gate}.`);
  return gate;
}

export function commandsOf({ features }: WithFeatures): Command[] {
  return features.flatMap(({ commands }) => commands ?? []);
}
