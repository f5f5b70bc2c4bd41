import type { Queue } from "../core/queue.ts";
import { asSql, type Database } from "./database.ts";
import { insertIfNew } from "./rows.ts";
import type { Session, Store } from "./store.ts";

/** Joins a database and the queue that lives in it. Closing the store closes both. */
export function createStore(database: Database, queue: Queue): Store {
  /** For each lock, the caller in this process that asked for it last. */
  const lastInLine = new Map<string, Promise<unknown>>();

  async function transaction<T>(work: (session: Session) => Promise<T>, deliveryId?: string): Promise<T> {
    let hasEnqueued = false;
    const result = await database.transaction((db) =>
      work({
        db,
        addJobs(jobs) {
          hasEnqueued ||= jobs.length > 0;
          const withDelivery = jobs.map((job) => ({ ...job, deliveryId }));
          return queue.enqueue(asSql(db), withDelivery);
        },
      }),
    );
    if (hasEnqueued) queue.wake();
    return result;
  }

  return {
    db: database.db,
    transaction,
    async addJobs(jobs) {
      if (jobs.length > 0) await transaction((session) => session.addJobs(jobs));
    },
    accept: ({ id, event }, work) =>
      transaction(async (session) => {
        const isNew = await insertIfNew(session.db, "deliveries", { id, event, received_at: Date.now() });
        if (isNew) await work(session);
        return isNew;
      }, id),
    async withLock(key, work) {
      const result = Promise.allSettled([lastInLine.get(key)]).then(() => database.withLock(key, work));
      lastInLine.set(key, result);
      try {
        return await result;
      } finally {
        if (lastInLine.get(key) === result) lastInLine.delete(key);
      }
    },
    async startWork(run) {
      database.lockForServer?.();
      await queue.start(run);
    },
    isIdle: queue.isIdle,
    stats: queue.stats,
    close: () => queue.close().finally(database.close),
  };
}
