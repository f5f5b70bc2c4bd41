import { describe, expect, test } from "vitest";
import { vapidKeys } from "../../src/gates/notify/push/keys.ts";
import { clearDueReminders, requestsToRemindOf, saveAnnouncement, saveTold } from "../../src/store/announcements.ts";
import { KEPT_MS, prune } from "../../src/store/prune.ts";
import { deviceOwners, devicesOf, saveDevice } from "../../src/store/push-devices.ts";
import { addRepo } from "../../src/store/repos.ts";
import { KINDS, useStores } from "./stores.ts";

const stores = useStores();

describe.each(KINDS)("on %s", (kind) => {
  test("the VAPID keys are made once, however many ask at first", async () => {
    const store = await stores.open(kind);
    const all = await Promise.all([vapidKeys(store), vapidKeys(store), vapidKeys(store)]);
    expect(all).toEqual(Array(3).fill(await vapidKeys(store)));
  });

  test("a browser's subscription belongs to whoever turned it on last", async () => {
    const { db } = await stores.open(kind);
    const device = { id: "a", name: "", endpoint: "", p256dh: "", auth: "", created_at: 5, problem: null };
    for (const user_id of [1, 2]) await saveDevice(db, { ...device, user_id });
    expect(await devicesOf(db, 1)).toEqual([]);
    expect([await deviceOwners(db), await deviceOwners(db, 4)]).toEqual([new Set([2]), new Set()]);
  });

  test("a reminder is due until it is cleared, and who was told is forgotten long after the request ended", async () => {
    const store = await stores.open(kind);
    const { db } = store;
    const repo = { id: 1, nodeId: "R", installationId: 7, owner: "acme", name: "shop", defaultBranch: "main" };
    await addRepo(db, { ...repo, active: true });
    for (const state of ["waiting", "done"]) {
      const request = { id: state, key: state, repo_id: 1, thread: 0, gate: "local", content: "", facts: "{}" };
      await db
        .insertInto("requests")
        .values({ ...request, state, created_at: 0, changed_at: 0 })
        .execute();
      await saveAnnouncement(db, state, { digest: "", since: 0, agents: [] });
      await saveTold(db, { request_id: state, channel: "push", who: "1", round: "", remind_at: 100 });
    }
    await clearDueReminders(db, "done", 100);
    expect(await requestsToRemindOf(db, 7, 99)).toEqual([]);
    expect(await requestsToRemindOf(db, 7, 100)).toEqual([{ id: "waiting", repoId: 1 }]);

    await prune(store, KEPT_MS + 1);
    for (const table of ["announcements", "told"] as const)
      expect(await db.selectFrom(table).select("request_id").execute()).toEqual([{ request_id: "waiting" }]);
  });
});
