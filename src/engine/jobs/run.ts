import { createOnce } from "../../core/once.ts";
import type { QueuedJob } from "../../core/queue.ts";
import { pendingInputs } from "../../store/inputs.ts";
import { findInstallation, findRepo } from "../../store/repos.ts";
import type { Job, RepoJob } from "../context.ts";
import type { Services } from "../services.ts";
import { parseSubjectKey, type SubjectKind } from "../subjects.ts";
import { runOrStall, runOrStallWithoutRepo } from "./stalled.ts";

export interface JobRunner<Input = unknown> {
  kind: SubjectKind<Input>;
  /** Its subjects belong to a repo. */
  isForRepo?: boolean;
  run(job: Job<Input>): Promise<void>;
}

/**
 * Declares a job that works in one repo. `work` names it for people, should it stall. A repo that the app can no
 * longer reach keeps its inputs, which are handled if it comes back.
 */
export function repoJob<Input>(
  kind: SubjectKind<Input>,
  run: (job: RepoJob<Input>) => Promise<void>,
  work = "this repo",
): JobRunner<Input> {
  return {
    kind,
    isForRepo: true,
    async run(job) {
      const repo = await findRepo(job.store.db, job.subject.id);
      if (!repo?.active || (await findInstallation(job.store.db, repo.installationId))?.suspended) return;
      const api = await job.github.asInstallation(repo.installationId, job.priority);
      await runOrStall({ ...job, repo, api }, run, work);
    },
  };
}

export function runnerOf({ features }: Services, subject: string): JobRunner | undefined {
  const { name } = parseSubjectKey(subject);
  return features.flatMap(({ jobs }) => jobs ?? []).find(({ kind }) => kind.name === name);
}

/** Brings one subject up to date. */
export async function runJob(services: Services, queued: QueuedJob): Promise<void> {
  const { installationId, priority, failures } = queued;
  const { name, id, part } = parseSubjectKey(queued.subject);
  const runner = runnerOf(services, queued.subject);
  if (!runner) throw new Error(`This version of Kotharo has no job called ${name}.`);
  const subject = { kind: runner.kind, installationId, id, part };
  const inputs = await pendingInputs(services.store.db, queued.subject, runner.kind.input);
  const api = services.github.asApp();
  const job = { ...services, subject, priority, failures, inputs, api, once: createOnce() };
  await (runner.isForRepo ? runner.run(job) : runOrStallWithoutRepo(job, runner.run));
}
