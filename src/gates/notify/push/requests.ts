import type { Person } from "../../../core/approval/person.ts";
import { plainText } from "../../../core/cards/plain-text.ts";
import { placeOf } from "../../../core/request.ts";
import { HOUR_MS } from "../../../core/time.ts";
import type { RepoJob } from "../../../engine/context.ts";
import { enqueue, ofRepo } from "../../../engine/subjects.ts";
import { clearDueReminders, requestsToRemindOf, saveTold, toldOf } from "../../../store/announcements.ts";
import { deviceOwners, devicesOf } from "../../../store/push-devices.ts";
import type { Session } from "../../../store/store.ts";
import { roundOf, wouldCount } from "../audience.ts";
import { PUSH_REQUEST } from "../subjects.ts";
import { findWaiting, readApprovers, type WaitingRequest } from "../waiting.ts";
import { queuePush } from "./queue.ts";

const REMIND_AFTER_MS = 4 * HOUR_MS;
/** The app knows GitHub's time only to a second or two. */
const CLOCK_ERROR_MS = 5000;

/** Queues a notice for each person whose yes would move the request on, and the reminders that are due. */
export async function pushRequest(job: RepoJob<never>): Promise<void> {
  const { store, repo, api } = job;
  const id = job.subject.part;
  const waiting = await findWaiting(store.db, id);
  const people = waiting ? await whoShouldHear(job, waiting) : [];
  const told = await toldOf(store.db, id, "push");
  const now = api.now();

  await store.transaction(async (session) => {
    await clearDueReminders(session.db, id, now);
    if (!waiting) return;
    for (const person of people) {
      const who = String(person.id);
      const round = roundOf(waiting.decision, person.id).id;
      const last = told.get(who);
      const isFirst = last?.round !== round;
      const isReminder = !isFirst && (last?.remind_at ?? Number.POSITIVE_INFINITY) <= now;
      if (!isFirst && !isReminder) continue;
      if (isFirst)
        await saveTold(session.db, { request_id: id, channel: "push", who, round, remind_at: now + REMIND_AFTER_MS });
      const lead = isReminder ? "Still waits" : round ? "Changed since your yes. Waits again" : "Waits";
      await queuePush(job, session, await devicesOf(session.db, person.id), {
        key: `${isReminder ? "reminder" : "request"}:${id}:${round}`,
        // Only the title: the rest of a view can hold an agent's own text.
        notice: {
          title: placeOf(repo, waiting.request),
          body: `${lead} for your yes to ${plainText(waiting.view.title)}`,
          path: `/requests/${id}`,
        },
        condition: { repoId: repo.id, login: person.login, role: "write", requestId: id },
      });
    }
  });
}

async function whoShouldHear(job: RepoJob<never>, waiting: WaitingRequest): Promise<Person[]> {
  const { needs, decision, since } = waiting;
  // Someone's first device is not sent everything that was waiting already.
  const owners = await deviceOwners(job.store.db, since + CLOCK_ERROR_MS);
  if (owners.size === 0) return [];
  return (await readApprovers(job, waiting))
    .filter((one) => owners.has(one.person.id) && needs.some((need) => wouldCount(need, one, decision)))
    .map(({ person }) => person);
}

export async function enqueueReminders(session: Session, installationId: number, now: number): Promise<void> {
  for (const { id, repoId } of await requestsToRemindOf(session.db, installationId, now)) {
    await enqueue(session, [ofRepo(PUSH_REQUEST, { id: repoId, installationId }, id)], "background");
  }
}
