import { useWorld } from "./harness/use-world.ts";

const world = useWorld();

async function twoOnOneBranch() {
  const repo = await world.repo();
  await repo.admin.ok("PATCH", `/repos/${repo.fullName}`, { delete_branch_on_merge: true });
  const lower = await repo.agentBot.openPull();
  const uppers = [
    await repo.agentBot.openPull({ base: lower.branch }),
    await repo.agentBot.openPull({ base: lower.branch }),
  ];
  await repo.writer.comment(lower, "/kotharo approve");
  const read = (pr) => repo.admin.ok("GET", `pulls/${pr.number}`);
  return { repo, lower, uppers, read };
}

test("pull requests into a merged branch move to its base and wait for a yes, and the branch goes", async () => {
  const { repo, lower, uppers, read } = await twoOnOneBranch();
  await world.faults({ rules: [{ method: "PATCH", path: "/pulls/", status: 502, count: 1, after: true }] });
  await repo.agentBot.merge(lower);
  for (const upper of uppers) {
    expect(await read(upper)).toMatchObject({ state: "open", base: { ref: "main" } });
    expect((await repo.check(upper)).conclusion).toBe("action_required");
  }
  expect(repo.tip(lower.branch)).toBeUndefined();
  expect(await repo.replies(lower)).toEqual([]);
});

test("if one cannot be moved, the branch stays and both pull requests say so", async () => {
  const { repo, lower, uppers, read } = await twoOnOneBranch();
  const [stuck, moved] = uppers;
  await world.faults({ rules: [{ method: "PATCH", path: `/pulls/${stuck.number}$`, status: 422 }] });
  await repo.agentBot.merge(lower);
  expect(await read(stuck)).toMatchObject({ state: "open", base: { ref: lower.branch } });
  expect((await read(moved)).base.ref).toBe("main");
  expect(repo.tip(lower.branch)).toBe(lower.head);
  expect(await repo.replies(lower)).toEqual([expect.stringContaining(`still the base of #${stuck.number}`)]);
  expect(await repo.appComments(stuck)).toMatchObject([{ body: expect.stringContaining("Change its base") }]);
});

test("a branch that has moved since the merge stays, with its pull requests, and a reply says why", async () => {
  const { repo, lower, uppers, read } = await twoOnOneBranch();
  await world.withWebhooks("hold", async () => {
    await repo.agentBot.merge(lower);
    await repo.agentBot.push(lower.branch, { "more.txt": "more" });
  });
  expect((await read(uppers[0])).base.ref).toBe(lower.branch);
  expect(await repo.replies(lower)).toEqual([expect.stringContaining("it has moved since the merge")]);
});
