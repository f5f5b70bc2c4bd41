import { withStore } from "../../../src/service/storage.ts";
import { commitTree } from "../../sandbox/actions/commits.ts";
import { readCommit } from "../../sandbox/git/commits.ts";
import { found } from "../../sandbox/model/errors.ts";
import type { TestRepo } from "../../scenarios/harness/repo.ts";
import { allOf, atMost, noted, type Row } from "../figure.ts";
import { withRig } from "../rig.ts";

const COMMITS = 10_000;
const MAIN = "refs/heads/main";

export const verifyRow: Row = {
  title: `kotharo audit verify on ${COMMITS.toLocaleString("en")} commits, each the squash of an approved pull request`,
  pacing: false,
  measure: () =>
    withRig(async (rig) => {
      const { world } = rig;
      const repo = await world.repo();
      const pull = await repo.writer.openPull();
      await repo.admin.comment(pull, "/kotharo approve");
      await repo.admin.merge(pull, { merge_method: "squash" });
      await world.stopApp();
      await repeatMerge(repo, pull.number, COMMITS - 1);

      rig.forget();
      const { stdout, stderr } = await world.cli(["audit", "verify", repo.fullName, "--json"]);
      return [
        allOf("Commits found approved", stdout.match(/"verdict":"approved"/g)?.length ?? 0, COMMITS),
        atMost("GitHub calls", rig.calls.length, 200),
        noted("Lines of progress", stderr.match(/^Read /gm)?.length ?? 0),
      ];
    }),
};

/** Copies a merged pull request and its request, straight into the sandbox's memory and the app's database. */
async function repeatMerge({ world, state, id }: TestRepo, number: number, times: number): Promise<void> {
  const { hub } = world;
  const pull = found(state.issues.get(number));
  const activity = found(state.activity.findLast(({ ref }) => ref === MAIN));
  const { tree } = readCommit(state.objects, activity.after);
  const numbers = Array.from({ length: times }, () => ++state.lastNumber);
  for (const copy of numbers) {
    hub.advance(600);
    const [before, at] = [found(state.refs.get(MAIN)), hub.timestamp()];
    const sha = commitTree(hub, state, activity.by, tree, [before], `Change something (#${copy})`);
    const merged = { id: hub.nextId(), number: copy, updatedAt: at, merged: { by: activity.by, at, sha } };
    state.issues.set(copy, { ...pull, ...merged });
    state.activity.push({ ...activity, id: hub.nextId(), before, after: sha, at });
    state.refs.set(MAIN, sha);
  }
  // The app signs its tokens by its own clock, so GitHub's has to be near that again.
  hub.advance(-600 * times);

  await withStore(
    (store) =>
      store.transaction(async ({ db }) => {
        const request = await db.selectFrom("requests").selectAll().where("repo_id", "=", id).executeTakeFirstOrThrow();
        for (const thread of numbers) {
          const copy = { id: thread.toString(16).padStart(12, "0"), key: String(thread), thread };
          await db
            .insertInto("requests")
            .values({ ...request, ...copy })
            .execute();
        }
      }),
    world.appEnv,
  );
}
