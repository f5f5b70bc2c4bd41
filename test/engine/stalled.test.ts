import { expect, test } from "vitest";
import { runJob } from "../../src/engine/jobs/run.ts";
import { countStalled, describeStallsWithoutRepo, runOrStall } from "../../src/engine/jobs/stalled.ts";
import { KINDS, useStores } from "../store/stores.ts";

const stores = useStores();
const refusal = Object.assign(new Error("Repository rule violations found"), {
  name: "GraphqlResponseError",
  errors: [{ type: "UNPROCESSABLE", message: "Repository rule violations found" }],
});

test.each(KINDS)("on %s, a job that GraphQL keeps refusing is reported and counted until it succeeds", async (kind) => {
  const store = await stores.open(kind);
  const names = { node_id: "1", owner: "acme", name: "shop", default_branch: "main" };
  await store.db
    .insertInto("repos")
    .values({ id: 1, ...names, installation_id: 1, active: 1 })
    .execute();
  const reports: string[] = [];
  const features = [{ onStalled: async (_job, _key, problem) => reports.push(problem) }];
  const subject = { kind: { name: "handoff" }, id: 1, part: "" };
  const run = (failures: number, work: () => Promise<void>) =>
    runOrStall({ store, features, subject, failures, repo: { id: 1 }, log: { warn() {} } } as never, work, "the log");

  await expect(run(0, () => Promise.reject(refusal))).rejects.toBe(refusal);
  await expect(run(20, () => Promise.reject(new AggregateError([new Error("down")])))).rejects.toBeDefined();
  await run(20, () => Promise.reject(refusal));
  expect(reports).toEqual([expect.stringContaining("Repository rule violations found")]);
  expect(await countStalled(store.db)).toBe(1);
  await run(0, async () => {});
  expect(await countStalled(store.db)).toBe(0);
});

test.each(KINDS)("on %s, a job without a repo stalls too, and says why until it succeeds", async (kind) => {
  const store = await stores.open(kind);
  const run = (failures: number, work: () => Promise<void>) => {
    const features = [{ jobs: [{ kind: { name: "sweep" }, run: work }] }];
    const services = { store, features, github: { asApp() {} }, log: { warn() {} } } as never;
    return runJob(services, { subject: "sweep:7:0", installationId: 7, priority: "background", failures });
  };

  await expect(run(0, () => Promise.reject(refusal))).rejects.toBe(refusal);
  await expect(run(20, () => Promise.reject(new Error("down")))).rejects.toThrow("down");
  for (const failures of [20, 0]) await run(failures, () => Promise.reject(refusal));
  expect(await describeStallsWithoutRepo(store.db)).toEqual([expect.stringMatching(/sweep:7:0.*rule violations/)]);
  expect(await countStalled(store.db)).toBe(1);
  await run(0, async () => {});
  expect(await countStalled(store.db)).toBe(0);
});
