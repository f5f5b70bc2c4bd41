import type { z } from "zod";
import { slices } from "../core/lists.ts";
import { readJson } from "./json.ts";
import { insertIfNew } from "./rows.ts";
import type { Db } from "./store.ts";

export interface StoredInput<T> {
  id: number;
  key: string;
  data: T;
}

/** Gives false, and does nothing, if the subject has had an input with this key. */
export function addInput(db: Db, subject: string, key: string, data: unknown, deliveryId?: string): Promise<boolean> {
  const row = { subject, key, data: JSON.stringify(data), delivery_id: deliveryId ?? null, received_at: Date.now() };
  return insertIfNew(db, "inputs", { ...row, handled: 0 });
}

/** In the order they arrived. */
export async function pendingInputs<T>(db: Db, subject: string, schema: z.ZodType<T>): Promise<StoredInput<T>[]> {
  const rows = await ofSubject(db, subject).selectAll().where("handled", "=", 0).orderBy("id").execute();
  return rows.map(({ id, key, data }) => ({ id, key, data: readJson(schema, data, `input ${id}`) }));
}

export async function hasInput(db: Db, subject: string, key: string): Promise<boolean> {
  return (await findInput(db, subject, key)) !== undefined;
}

export async function isPending(db: Db, subject: string, key: string): Promise<boolean> {
  return (await findInput(db, subject, key))?.handled === 0;
}

function findInput(db: Db, subject: string, key: string): Promise<{ handled: number } | undefined> {
  return ofSubject(db, subject).select("handled").where("key", "=", key).executeTakeFirst();
}

function ofSubject(db: Db, subject: string) {
  return db.selectFrom("inputs").where("subject", "=", subject);
}

export async function replaceInput(db: Db, id: number, data: unknown): Promise<void> {
  await db
    .updateTable("inputs")
    .set({ data: JSON.stringify(data) })
    .where("id", "=", id)
    .execute();
}

/** Drops the inputs' data but keeps their keys, to recognise repeats. Sweep inputs never repeat, and are deleted. */
export async function markHandled(db: Db, inputs: { id: number; key?: string }[]): Promise<void> {
  for (const batch of slices(inputs, 1000)) {
    const ids = batch.map(({ id }) => id);
    await db.updateTable("inputs").set({ handled: 1, data: "null" }).where("id", "in", ids).execute();
    const sweeps = batch.filter(({ key }) => key?.startsWith("sweep:")).map(({ id }) => id);
    if (sweeps.length > 0) await db.deleteFrom("inputs").where("id", "in", sweeps).execute();
  }
}

export async function subjectsWithInputs(db: Db): Promise<string[]> {
  const rows = await db.selectFrom("inputs").select("subject").distinct().where("handled", "=", 0).execute();
  return rows.map(({ subject }) => subject);
}

export async function isDeliveryStored(db: Db, id: string): Promise<boolean> {
  return (await db.selectFrom("deliveries").select("id").where("id", "=", id).executeTakeFirst()) !== undefined;
}
