import { setTimeout as sleep } from "node:timers/promises";
import type { z } from "zod";
import type { Priority } from "../core/jobs.ts";
import type { Repo } from "../core/repo.ts";
import { addInput, isPending } from "../store/inputs.ts";
import type { Db, Session } from "../store/store.ts";

const LOOK_EVERY_MS = 25;

/** A kind of thing that a job brings up to date, such as a thread. `input` is the schema of messages to that job. */
export interface SubjectKind<Input> {
  /** Part of the stored format. */
  name: string;
  input: z.ZodType<Input>;
}

/** Jobs for one subject never overlap, and a subject that is queued many times gets one run. */
export interface Subject<Input = unknown> {
  kind: SubjectKind<Input>;
  installationId: number;
  /** Its repo's id, or else its installation's. */
  id: number;
  /** Tells a repo's subjects of one kind apart: an issue's number, or a request's id. */
  part: string;
}

export function ofRepo<Input>(
  kind: SubjectKind<Input>,
  repo: Pick<Repo, "id" | "installationId">,
  part: number | string = 0,
): Subject<Input> {
  return { kind, installationId: repo.installationId, id: repo.id, part: String(part) };
}

export function ofInstallation<Input>(kind: SubjectKind<Input>, installationId: number): Subject<Input> {
  return { kind, installationId, id: installationId, part: "0" };
}

export function subjectKey({ kind, id, part }: Subject): string {
  return `${kind.name}:${id}:${part}`;
}

export function parseSubjectKey(key: string): { name: string; id: number; part: string } {
  const [name = "", id, part = ""] = key.split(":");
  return { name, id: Number(id), part };
}

export function enqueue(session: Session, subjects: Subject[], priority: Priority = "live"): Promise<void> {
  return session.addJobs(
    subjects.map((one) => ({ subject: subjectKey(one), installationId: one.installationId, priority })),
  );
}

/** Stores an input for a subject's job, once for each key, and queues that job. */
export async function sendInput<Input>(
  session: Session & { deliveryId?: string },
  subject: Subject<Input>,
  key: string,
  input: NoInfer<Input>,
  priority: Priority = "live",
): Promise<void> {
  await addInput(session.db, subjectKey(subject), key, input, session.deliveryId);
  await enqueue(session, [subject], priority);
}

/** Says whether the subject's job handled an input within the time. */
export async function waitUntilHandled(db: Db, subject: Subject, key: string, withinMs: number): Promise<boolean> {
  const until = Date.now() + withinMs;
  while (await isPending(db, subjectKey(subject), key)) {
    if (Date.now() >= until) return false;
    await sleep(LOOK_EVERY_MS);
  }
  return true;
}
