import { expect, test } from "vitest";
import { orgOf } from "../sandbox/model/access.ts";
import { useWorld } from "./harness/use-world.ts";

const world = useWorld();
const FILE = ".claude/kotharo.toml";
const NOT_SELF = "[[github.approval]]\nself = false\n";
const WARNING = "This could lock you out";

/** A repo where, besides the admin, only these people have write access. */
async function repoOf(others: string[], settings = "") {
  const repo = await world.repo({ files: { [FILE]: settings } });
  const { collaborators } = repo.state;
  for (const account of collaborators.keys()) if (!others.includes(account.login)) collaborators.delete(account);
  for (const team of orgOf(repo.state)?.teams ?? []) team.repos.delete(repo.state);
  return repo;
}

test("the owner of a one-person repo is warned of self = false, is told how to undo it, and can", async () => {
  const repo = await repoOf([]);
  const { admin } = repo;
  const adding = await admin.openPull({ files: { [FILE]: NOT_SELF } });
  expect(await repo.card(adding)).toMatch(/This could lock you out.*`self = false`.*changes only the settings/s);
  await admin.comment(adding, "/kotharo approve");
  expect((await admin.merge(adding)).status).toBe(200);

  const work = await admin.openPull({ files: { [FILE]: "", "code.js": "more" } });
  await admin.comment(work, "/kotharo approve");
  expect((await repo.check(work)).conclusion).toBe("action_required");
  expect(await repo.card(work)).toContain("To undo such a rule");

  const undoing = await admin.openPull({ files: { [FILE]: null } });
  await admin.comment(undoing, "/kotharo approve");
  expect((await admin.merge(undoing)).status).toBe(200);
});

test.each([
  ["count = 3", true],
  ['from = ["@acme/gone"]', true],
  ['from = ["@writer"]\nself = false', true],
  ["count = 2", false],
  ["self = false", false],
  ['count = 3\nrepos = ["another"]', false],
])("in a repo of two people, a new rule with %j is warned of: %s", async (rule, warned) => {
  const repo = await repoOf(["writer"]);
  const pr = await repo.admin.openPull({ files: { [FILE]: `[[github.approval]]\n${rule}\n` } });
  expect((await repo.card(pr)).includes(WARNING)).toBe(warned);
});

test("an admin cannot get round self = false by pushing to the pull request of the only other person", async () => {
  const repo = await repoOf(["writer"], NOT_SELF);
  const own = await repo.admin.openPull({ files: { [FILE]: "" } });
  const theirs = await repo.writer.openPull({ files: { [FILE]: `# A comment\n${NOT_SELF}` } });
  await repo.admin.pushTo(theirs, { [FILE]: "# No rules\n" });
  for (const pr of [own, theirs]) {
    await repo.admin.comment(pr, `/kotharo approve ${pr.head}`);
    expect((await repo.check(pr)).conclusion).toBe("action_required");
  }
});
