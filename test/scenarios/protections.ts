import { withStore } from "../../src/service/storage.ts";
import type { TestRepo } from "./harness/repo.ts";
import type { World } from "./harness/world.ts";

export const MERGE = "kotharo: merge main";
export const ALL_RULESETS = ["kotharo: branches", "kotharo: handoff", MERGE, "kotharo: tags"];

export const namesOf = async (repo: TestRepo) => (await repo.rulesets()).map(({ name }) => name).sort();
export const rulesetNamed = async (repo: TestRepo, name: string) =>
  (await repo.rulesets()).find((ruleset) => ruleset.name === name);
export const repairs = async (repo: TestRepo) =>
  (await repo.ledger()).filter(({ event, detail }) => event === "protection" && detail.startsWith("Put back"));

/** The app's calls that change something. It sends no GraphQL mutation in these stories. */
export const writes = (world: World) =>
  world.calls().filter(({ method, path }) => method !== "GET" && !/graphql$|access_tokens$/.test(path));

/** The repo's row, which the org view shows. */
export const rowOf = ({ world, id }: TestRepo) =>
  withStore(({ db }) => db.selectFrom("repos").selectAll().where("id", "=", id).executeTakeFirst(), world.fleet.env);

export async function approvedPull(repo: TestRepo, approver = repo.writer) {
  const pr = await repo.agentBot.openPull();
  await approver.comment(pr, `/kotharo approve ${pr.head}`);
  if ((await repo.check(pr)).conclusion !== "success") throw new Error("The yes did not count.");
  return pr;
}

export async function addMergeQueue(repo): Promise<void> {
  const parameters = {
    check_response_timeout_minutes: 60,
    grouping_strategy: "ALLGREEN",
    max_entries_to_build: 5,
    max_entries_to_merge: 5,
    merge_method: "MERGE",
    min_entries_to_merge: 1,
    min_entries_to_merge_wait_minutes: 0,
  };
  await repo.admin.ok("POST", "rulesets", {
    name: "Queue",
    target: "branch",
    enforcement: "active",
    conditions: { ref_name: { include: ["~DEFAULT_BRANCH"], exclude: [] } },
    rules: [{ type: "merge_queue", parameters }],
  });
}
