import { expect, test } from "vitest";
import { useWorld } from "../scenarios/harness/use-world.ts";
import { Workstation } from "../scenarios/harness/workstation.ts";

const world = useWorld();

test("gh opens, views, checks, comments on and merges a pull request", async () => {
  const repo = await world.repo();
  const machine = await Workstation.create(repo, repo.writer);
  const sh = (command: string) => world.step(() => machine.sh(command));
  const says = (code: number, text: RegExp) => ({ code, output: expect.stringMatching(text) });
  await machine.ok(
    "git switch -c search && echo 1 > a.txt && git add . && git commit -m Search && git push -u origin search",
  );

  expect(await sh("gh pr create --title 'Add search' --body 'By name.'")).toEqual(says(0, /\/pull\/1$/));
  expect(await sh("gh pr create --fill")).toEqual(says(1, /already exists/));
  expect(await sh("gh pr view")).toEqual(says(0, /title:\tAdd search\nstate:\tOPEN[\s\S]*additions:\t1[\s\S]*By name/));
  expect(await sh("gh pr view 1 --comments")).toEqual(says(0, /Waiting for a yes/));
  expect(await sh("gh pr view 9")).toEqual(says(1, /Could not resolve to a PullRequest/));
  expect(await sh("gh pr checks --required")).toEqual(says(1, /^Kotharo.*\tfail\t/));
  expect(await sh("gh pr merge --squash")).toEqual(says(1, /base branch policy prohibits the merge/));
  expect(await sh("gh pr merge --squash --admin")).toEqual(says(1, /Required status check "Kotharo/));

  expect(await sh("gh pr comment --body '/kotharo approve'")).toEqual(says(0, /#issuecomment-\d+$/));
  expect(await sh("gh pr checks")).toEqual(says(0, /^Kotharo.*\tpass\t/));
  expect(await sh("gh pr merge --squash --subject 'Search by name'")).toMatchObject({ code: 0 });
  expect(await sh("gh pr view 1 --json state --jq .state")).toEqual(says(0, /^MERGED$/));
  expect(await machine.ok("git fetch -q && git log -1 --format=%s origin/main")).toBe("Search by name");
});
