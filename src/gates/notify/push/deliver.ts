import { atLeast } from "../../../core/approval/person.ts";
import { digestOf } from "../../../core/digest.ts";
import { RetryLater } from "../../../core/jobs.ts";
import { HOUR_MS } from "../../../core/time.ts";
import type { Job } from "../../../engine/context.ts";
import { People } from "../../../engine/people.ts";
import { describeError } from "../../../github/errors.ts";
import { markHandled, replaceInput, type StoredInput } from "../../../store/inputs.ts";
import { type Device, findDevice, removeDevice, saveDeviceProblem } from "../../../store/push-devices.ts";
import { findRepo } from "../../../store/repos.ts";
import type { QueuedPush } from "../subjects.ts";
import { findWaiting } from "../waiting.ts";
import { type PushOutcome, postNotice } from "./post.ts";
import { pushServiceOf } from "./services.ts";

const AT_ONCE = 50;
const GIVE_UP_AFTER_MS = HOUR_MS;
const PAUSE_MS = { least: 1000, most: 10 * 60_000 };
/** A notice that has waited this long, or has failed once, has the person's access checked again. */
const ACCESS_TRUSTED_MS = 10_000;

/** Sends what is due to one push service. A notice that fails is tried again on its own, ever more rarely, for an hour. */
export async function deliverPushes(job: Job<QueuedPush>): Promise<void> {
  const dueAt = ({ data }: StoredInput<QueuedPush>): number => data.retryAt ?? 0;
  const due = job.inputs.filter((input) => dueAt(input) <= Date.now()).sort((a, b) => dueAt(a) - dueAt(b));
  const batch = new Set(due.slice(0, AT_ONCE));
  // Wait for all, even if one throws, so that the job's next run cannot overlap with a post.
  const results = await Promise.allSettled([...batch].map((input) => deliver(job, input)));

  let next = Number.POSITIVE_INFINITY;
  for (const result of results) {
    if (result.status === "rejected") throw result.reason;
    next = Math.min(next, result.value ?? next);
  }
  for (const input of job.inputs) if (!batch.has(input)) next = Math.min(next, dueAt(input));
  if (Number.isFinite(next)) throw new RetryLater(Math.max(0, next - Date.now()), "Notices wait for a push service.");
}

/** Gives the time of the next try, if there is to be one. */
async function deliver(job: Job<QueuedPush>, input: StoredInput<QueuedPush>): Promise<number | undefined> {
  const { store, log, api } = job;
  const push = input.data;
  const ageMs = api.now() - push.at;
  const device = await findDevice(store.db, push.deviceId);
  const isWanted = device?.user_id === push.userId && ageMs < GIVE_UP_AFTER_MS;
  const outcome = isWanted ? await send(job, device, input) : undefined;

  if (device && outcome) {
    const problem = "problem" in outcome ? outcome.problem : null;
    if (problem) log.warn({ userId: push.userId }, `A notice was not delivered: ${problem}.`);
    await (outcome.is === "gone" ? removeDevice(store.db, device) : saveDeviceProblem(store.db, device, problem));
  }
  if (outcome?.is !== "failed") return void (await markHandled(store.db, [input]));
  const retryAt = Date.now() + Math.min(Math.max(PAUSE_MS.least, ageMs / 2, outcome.pauseMs ?? 0), PAUSE_MS.most);
  await replaceInput(store.db, input.id, { ...push, retryAt });
  return retryAt;
}

/** Undefined if the notice no longer applies. */
async function send(
  job: Job<QueuedPush>,
  device: Device,
  { key, data }: StoredInput<QueuedPush>,
): Promise<PushOutcome | undefined> {
  if (!pushServiceOf(device.endpoint, job.config.pushServices))
    return { is: "refused", problem: "the operator no longer allows its push service" };
  try {
    if (!(await stillApplies(job, data))) return undefined;
  } catch (error) {
    job.log.warn(`Could not check whether a notice still applies: ${describeError(error)}`);
    return { is: "failed", problem: "your access could not be checked" };
  }
  return postNotice(job, device, data.notice, digestOf(key));
}

async function stillApplies(job: Job<QueuedPush>, { condition, userId, at, retryAt }: QueuedPush): Promise<boolean> {
  if (!condition) return true;
  const { store, github, api } = job;
  const { repoId, login, role, requestId } = condition;
  const repo = await findRepo(store.db, repoId);
  if (!repo?.active || (requestId && !(await findWaiting(store.db, requestId)))) return false;
  if (retryAt === undefined && api.now() - at < ACCESS_TRUSTED_MS) return true;
  const roleNow = await job.once(`role ${repoId} ${userId}`, async () => {
    const people = new People(await github.asInstallation(repo.installationId, "live"), repo);
    return people.role({ id: userId, login, bot: false });
  });
  return atLeast(roleNow, role);
}
