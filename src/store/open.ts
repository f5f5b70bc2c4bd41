import type { Engine } from "./engine.ts";
import { Damper } from "./queue/damper.ts";
import { Floods } from "./queue/floods.ts";
import { Worker } from "./queue/worker.ts";
import { openSqlite } from "./sqlite/engine.ts";
import type { Db, Session, Store } from "./store.ts";

export type Location = { kind: "sqlite"; file: string } | { kind: "postgres"; url: string };

type OnError = (error: unknown) => void;

export async function openEngine(location: Location, onError: OnError): Promise<Engine> {
  if (location.kind === "sqlite") return openSqlite(location.file);
  const { openPostgres } = await import("./postgres/engine.ts");
  return openPostgres(location.url, onError);
}

/** Brings the schema up to date. `onError` hears of database faults that no caller is waiting on. */
export async function openStore(location: Location, onError: OnError = () => {}): Promise<Store> {
  const engine = await openEngine(location, onError);
  const damper = new Damper();
  const floods = new Floods();
  const turns = new Map<string, Promise<unknown>>();
  let worker: Worker | undefined;

  const sessionOn = (db: Db, deliveryId?: string): Session => ({
    db,
    async mark(marks) {
      const now = Date.now();
      const due = marks.map((mark) => ({
        ...mark,
        deliveryId,
        dueAt: mark.priority === "live" ? damper.marked(mark.subject, now) : now,
      }));
      if (deliveryId && marks[0]) floods.arrived(marks[0].installationId, now);
      if (due.length > 0) await engine.backlog.add(db, due);
    },
  });
  const transaction: Store["transaction"] = (work) => engine.transaction((db) => work(sessionOn(db)));

  return {
    db: engine.db,
    transaction,
    async mark(marks) {
      if (marks.length > 0) await transaction((session) => session.mark(marks));
    },
    accept: ({ id, event }, work) =>
      engine.transaction(async (db) => {
        const added = await db
          .insertInto("deliveries")
          .values({ id, event, received_at: Date.now() })
          .onConflict((conflict) => conflict.doNothing())
          .returning("id")
          .execute();
        if (added.length > 0) await work(sessionOn(db, id));
        return added.length > 0;
      }),
    async withLock(key, work) {
      const turn = Promise.allSettled([turns.get(key)]).then(() => engine.withLock(key, work));
      turns.set(key, turn);
      try {
        return await turn;
      } finally {
        if (turns.get(key) === turn) turns.delete(key);
      }
    },
    async startWork(run) {
      const noteAndRun: typeof run = (job) => {
        damper.ran(job.subject, Date.now());
        return run(job);
      };
      worker = new Worker(engine.backlog, floods, noteAndRun, onError);
      await worker.start();
    },
    isIdle: () => engine.backlog.isEmpty(),
    stats: () => engine.backlog.stats(),
    async close() {
      await worker?.stop();
      await engine.close();
    },
  };
}
