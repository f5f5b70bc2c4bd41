import { type Answer, type Attempt, standingYeses } from "../../core/approval/request.ts";
import type { Request } from "../../core/request.ts";
import { findComment, readComments, readThread } from "../../github/thread.ts";
import { answersOf } from "../../store/answers.ts";
import type { RequestStatus } from "../../store/requests.ts";
import type { RepoJob } from "../context.ts";
import { gateOf } from "../feature.ts";
import { ClickInput, CommandInput, inputsOf, ReviewInput, type SharedInput } from "../inputs.ts";
import { People } from "../people.ts";
import { profileRepoOf } from "../policy/load.ts";
import { gateContext } from "../requests/run.ts";
import { cursorAcrossGap, readThreadGap } from "../restore/thread-gap.ts";
import { pullRequestGate, pullRequestOf } from "./pull-request.ts";
import { readThreadState, type ThreadJob } from "./state.ts";

/** The most people whose roles are read in parallel with the thread. */
const MOST_PREFETCHED = 10;

/** Reads the thread and the settings. In parallel, it prefetches what the inputs will need, such as people's roles. */
export async function readJob(job: RepoJob<SharedInput>, requests: RequestStatus[]): Promise<ThreadJob> {
  const { api, repo, store, subject } = job;
  const number = Number(subject.part);
  const state = await readThreadState(store.db, repo, number);
  // A closed pull request may have been reopened, and its answers then count again.
  const isPullRequest = (request: RequestStatus): boolean => Boolean(gateOf(job, request).pullRequest);
  const pull = requests.find(isPullRequest) ?? (await pullRequestOf(job, number));
  const toRead = [...(pull ? [pull] : []), ...requests.filter((request) => request.stale > 0 && request !== pull)];
  const answers = (await Promise.all(toRead.map(({ id }) => answersOf(store.db, id)))).flat();
  const attempts = [...inputsOf(job, CommandInput), ...inputsOf(job, ClickInput)].map(({ attempt }) => attempt);
  const yeses = standingYeses(answers);
  const watched = [...new Set(nodeIdsOf(toRead, [...yeses, ...attempts]))];

  const cursor = await cursorAcrossGap(job, number, state.cursor);
  const reading = readThread(api, repo, { number, profile: profileRepoOf(job.config, repo), cursor, watched });
  const people = new People(api, repo);
  const reviews = inputsOf(job, ReviewInput).map(({ review }) => review);
  for (const { by } of [...attempts, ...reviews, ...yeses].slice(0, MOST_PREFETCHED)) people.prefetch(by);
  pullRequestGate(job)?.pullRequest?.prefetch(job);

  const { thread, settings } = await reading;
  const context = { ...(await gateContext(job, settings, people)), thread };
  const gap = await readThreadGap(context, state.cursor);
  return { ...context, context, subject, inputs: job.inputs, state, askedFor: new Set(watched), gap };
}

/** Adds these requests' cards, and the comments that hold their yeses, to the thread as read. */
export async function readCommentsOf(job: ThreadJob, requests: Request[], answers: Answer[]): Promise<void> {
  const { api, thread, askedFor } = job;
  const wanted = nodeIdsOf(requests, standingYeses(answers));
  const unread = wanted.filter((nodeId) => !askedFor.has(nodeId) && !findComment(thread, nodeId));
  for (const comment of await readComments(api, unread)) thread.watched.set(comment.nodeId, comment);
  for (const nodeId of unread) askedFor.add(nodeId);
}

/** The requests' cards, and the comments that hold the attempts. */
function nodeIdsOf(requests: Pick<Request, "card">[], attempts: Attempt[]): string[] {
  const comments = attempts.flatMap(({ via, nodeId }) => (via === "comment" && nodeId) || []);
  return [...requests.flatMap(({ card }) => card ?? []), ...comments];
}
