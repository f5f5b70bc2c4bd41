import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach } from "vitest";
import { z } from "zod";
import type { NewJob } from "../../src/core/queue.ts";
import { openStore } from "../../src/service/storage.ts";
import { checkpoints } from "../../src/store/checkpoints.ts";
import type { Location } from "../../src/store/database.ts";
import type { Store } from "../../src/store/store.ts";
import { freshDatabase, POSTGRES_URL } from "./postgres.ts";

export const KINDS: Location["kind"][] = POSTGRES_URL ? ["sqlite", "postgres"] : ["sqlite"];

/** A kind of checkpoint that holds any value. */
export const sample = checkpoints("app", "sample", z.unknown());

/** Makes folders, databases and stores, and removes them after each test. */
export function useStores() {
  const cleanUps: (() => unknown)[] = [];
  afterEach(async () => {
    for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
  });

  function folder() {
    const path = mkdtempSync(join(tmpdir(), "kotharo-test-"));
    cleanUps.push(() => rmSync(path, { recursive: true, force: true }));
    return path;
  }

  async function location(kind: Location["kind"]): Promise<Location> {
    const database = kind === "postgres" && (await freshDatabase());
    if (!database) return { kind: "sqlite", file: join(folder(), "kotharo.db") };
    cleanUps.push(database.drop);
    return { kind: "postgres", url: database.url };
  }

  async function open(where: Location | Location["kind"]): Promise<Store> {
    const store = await openStore(typeof where === "string" ? await location(where) : where);
    let closed: Promise<void> | undefined;
    const close = () => (closed ??= store.close());
    cleanUps.push(close);
    return { ...store, close };
  }

  /** Holds jobs until it is opened, which the end of the test does too. */
  function latch() {
    let open = () => {};
    const opened = new Promise<void>((resolve) => {
      open = resolve;
    });
    cleanUps.push(open);
    return { open, opened };
  }

  return { folder, location, open, latch, atEnd: (cleanUp: () => unknown) => cleanUps.push(cleanUp) };
}

export const live = (subject: string, installationId = 1): NewJob => ({ subject, installationId, priority: "live" });

export const background = (subject: string, installationId = 1): NewJob => ({
  subject,
  installationId,
  priority: "background",
});
