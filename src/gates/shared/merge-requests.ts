import { z } from "zod";
import { Involved, mayPass } from "../../core/approval/request.ts";
import { STOPS } from "../../core/policy/actions.ts";
import type { Scope } from "../../core/policy/scope.ts";
import type { Repo } from "../../core/repo.ts";
import type { ThreadRequest } from "../../core/request.ts";
import { THREAD } from "../../engine/inputs.ts";
import { enqueue, ofRepo } from "../../engine/subjects.ts";
import { NewCommits } from "../../github/new-commits.ts";
import { type GateRequests, gateRequests } from "../../store/requests.ts";
import type { Db, Session } from "../../store/store.ts";
import { ChangeImpact } from "./impact/impact.ts";

/** An issue in any repo. */
export const TicketId = z.object({ repoId: z.number(), number: z.number() });
export type TicketId = z.infer<typeof TicketId>;

/** What the merge gate keeps about a pull request. */
export const MergeFacts = z.object({
  /** The long-lived branch that it is bound for: its base, or its stack's. */
  base: z.string(),
  /** The long-lived patterns that this branch matches. Each has a check. */
  patterns: z.array(z.string()),
  /** Every head that it is known to have had. */
  heads: z.array(z.string()),
  pushers: z.array(z.number()),
  /** The head up to which GitHub's activity log was searched for pushers. */
  pushersUpTo: z.string().optional(),
  /** Set if its merge base changed between a yes for this head and the first reading of that head. */
  mergeBaseChangedAt: z.number().optional(),
  /** The stops that its card has shown. They stay even if the lane or the policy changes. */
  stops: z.array(z.enum(STOPS)),
  tickets: z.array(TicketId),
  /** The two commits last compared, and what was found. */
  compared: z
    .object({
      baseSha: z.string(),
      head: z.string(),
      mergeBase: z.string().optional(),
      /** Those that the base lacks. Missing when there are too many to list. */
      commits: z.array(z.string()).optional(),
      /** See `changeIdOf`. */
      changeId: z.string().optional(),
      /** In a stack: its merge base with the branch just below it. */
      below: z.string().optional(),
    })
    .optional(),
  /** Its current commits: up to 2,000, where `compared` lists at most 100. */
  commits: NewCommits.optional(),
  /** Those whom `self = false` excludes. */
  involved: z.array(Involved).optional(),
  /** `key` is a digest of all that the impact depends on. */
  impact: z.object({ key: z.string(), found: ChangeImpact }).optional(),
  /** Its card says that the branch will be deleted after the merge. */
  deletesBranch: z.boolean().optional(),
  /** Its card said, before its yes, that the yes covers deleting the branch. */
  coversDeletion: z.boolean().optional(),
  /** It was open before the app came, and has been idle since. */
  quiet: z.boolean().optional(),
});
export type MergeFacts = z.infer<typeof MergeFacts>;

export type MergeRequest = ThreadRequest<MergeFacts>;

/** Merge requests are declared in shared/ because deploys and force-pushes must read them too. */
export const mergeRequests: GateRequests<MergeRequest> = gateRequests(
  "merge",
  z.object({ thread: z.number(), facts: MergeFacts }),
);

/** What the rules' conditions are tested against for a pull request. */
export function mergeScope(facts: Pick<MergeFacts, "base" | "impact" | "compared" | "involved">): Scope {
  const { base, impact, compared, involved } = facts;
  return {
    paths: impact?.found.paths,
    branches: [base],
    notAbout: ["environments"],
    authorIds: involved?.map(({ id }) => id),
    ownersAt: compared?.baseSha,
  };
}

export function mergeRequestOf(db: Db, repo: Repo, pull: number): Promise<MergeRequest | undefined> {
  return mergeRequests.byKey(db, repo.id, String(pull));
}

/** Whether a pull request's stored verdict is a yes for this head and base. */
export async function wasMergeApproved(db: Db, repo: Repo, pull: number, head: string, base: string): Promise<boolean> {
  const request = await mergeRequestOf(db, repo, pull);
  return request?.sha === head && request.facts.base === base && (mayPass(request.state) || request.state === "done");
}

/** Queues pull requests' threads. That reads their merge requests again; any other request needs `enqueueRequests`. */
export function enqueuePulls(
  session: Session,
  repo: Repo,
  pulls: ({ thread: number } | { number: number })[],
): Promise<void> {
  const subjects = pulls.map((pull) => ofRepo(THREAD, repo, "thread" in pull ? pull.thread : pull.number));
  return enqueue(session, subjects);
}
