import { until } from "../until.ts";
import { useWorld } from "./harness/use-world.ts";
import { addMergeQueue } from "./protections.ts";

const world = useWorld();
const state = async (repo, pr, name?) => (await repo.check(pr, name))?.conclusion;

test("a pull request waits for a human, and then merges", async () => {
  const repo = await world.repo();
  const pr = await repo.agentBot.openPull();
  expect(await repo.check(pr)).toMatchObject({ name: "Kotharo / main", conclusion: "action_required" });
  expect(await repo.card(pr)).toContain(`/kotharo approve ${pr.head.slice(0, 12)}`);
  expect((await repo.admin.merge(pr)).status).toBe(405);

  await repo.writer.comment(pr, "/kotharo approve");
  expect(await repo.check(pr)).toMatchObject({ conclusion: "success", output: { title: "Approved by writer" } });
  expect((await repo.agentBot.merge(pr)).status).toBe(200);
  expect(await repo.card(pr)).toMatch(/Merged.*after a yes from \*\*writer\*\*/);
  expect(await repo.replies(pr)).toEqual([]);

  const rows = (await repo.ledger()).filter(({ thread }) => thread === pr.number);
  expect(rows.map(({ event }) => event)).toEqual(["requested", "verdict", "approved", "verdict", "done"]);
  expect(rows[2]).toMatchObject({ actor: "writer", sha: pr.head, policy: expect.stringMatching(/^[0-9a-f]{12}$/) });
});

test("a yes for one head, delivered after the next was pushed, leaves the new one waiting", async () => {
  const repo = await world.repo();
  for (const command of ["/kotharo approve", "/kotharo approve HEAD"]) {
    const pr = await repo.agentBot.openPull();
    await world.withWebhooks("hold", async () => {
      await repo.writer.comment(pr, command.replace("HEAD", pr.head));
      await repo.agentBot.pushTo(pr, { "later.txt": "unseen" });
    });
    expect(await state(repo, pr)).toBe("action_required");
    expect(await repo.replies(pr)).toEqual([expect.stringContaining(`/kotharo approve ${pr.head.slice(0, 12)}`)]);
  }
});

test("a bare approve just after a backdated push approves nothing, and the reply gives the command", async () => {
  const repo = await world.repo();
  const pr = await repo.agentBot.openPull();
  await world.advance(60);
  await repo.agentBot.pushTo(
    pr,
    await repo.agentBot.commit({ "b.txt": "b" }, { on: pr.head, date: "2020-01-01T00:00:00Z" }),
  );
  await repo.writer.comment(pr, "/kotharo approve");
  expect(await state(repo, pr)).toBe("action_required");
  expect(await repo.replies(pr)).toEqual([expect.stringContaining(`/kotharo approve ${pr.head.slice(0, 12)}`)]);

  await world.advance(11);
  await repo.writer.comment(pr, "/kotharo approve");
  expect(await state(repo, pr)).toBe("success");
});

describe("after a yes", () => {
  async function approvedBehindMain() {
    const repo = await world.repo();
    const pr = await repo.agentBot.openPull({ files: { "mine.txt": "mine" } });
    await repo.writer.comment(pr, "/kotharo approve");
    await repo.land({ "theirs.txt": "theirs" });
    return { repo, pr };
  }

  test("a clean base update keeps it, and the card says why", async () => {
    const { repo, pr } = await approvedBehindMain();
    await repo.agentBot.updateBranch(pr);
    expect(await state(repo, await repo.tip(pr.branch))).toBe("success");
    expect(await repo.card(pr)).toContain("still stands: only the base was updated");
  });

  test("a clean rebase keeps it", async () => {
    const { repo, pr } = await approvedBehindMain();
    const rebased = await repo.agentBot.commit({ "mine.txt": "mine" }, { on: "main" });
    await repo.seed(pr.branch, rebased);
    expect(await state(repo, rebased)).toBe("success");
  });

  test("merging the base in with one extra edit ends it", async () => {
    const { repo, pr } = await approvedBehindMain();
    const parents = [pr.head, await repo.tip("main")];
    await repo.agentBot.pushTo(
      pr,
      await repo.agentBot.commit({ "mine.txt": "mine", "extra.txt": "!" }, { on: "main", parents }),
    );
    expect(await state(repo, pr)).toBe("action_required");
    expect(await repo.card(pr)).toContain("no longer counts: the content has changed");
  });

  test("the head that was left behind passes no more", async () => {
    const { repo, pr } = await approvedBehindMain();
    const approved = pr.head;
    await repo.agentBot.pushTo(pr, { "more.txt": "more" });
    expect(await state(repo, approved)).toBe("action_required");
  });

  test("nor does it when the new head is merged before that could be written", async () => {
    const { repo, pr } = await approvedBehindMain();
    const approved = pr.head;
    await world.together(async () => {
      await world.faults({ rules: [{ method: "POST", path: "/check-runs$", body: `"head_sha":"${approved}"` }] });
      await repo.agentBot.pushTo(pr, {});
      await until(async () => (await repo.checks(pr)).some(({ conclusion }) => conclusion === "success"));
      await repo.agentBot.ok("PUT", `pulls/${pr.number}/merge`);
      await world.heal();
    });
    expect([await state(repo, approved), await state(repo, pr)]).toEqual(["action_required", "success"]);
  });

  test("closing takes the pass back, and reopening restores it", async () => {
    const { repo, pr } = await approvedBehindMain();
    await repo.writer.close(pr);
    expect(await state(repo, pr)).toBe("action_required");
    await repo.writer.ok("PATCH", `pulls/${pr.number}`, { state: "open" });
    expect(await state(repo, pr)).toBe("success");
  });
});

test("two pull requests with one head both need a yes", async () => {
  const repo = await world.repo();
  const first = await repo.agentBot.openPull();
  await repo.agentBot.push("twin", first.head);
  const second = await repo.agentBot.ok("POST", "pulls", { title: "Twin", head: "twin", base: "main" });
  await repo.writer.comment(first, "/kotharo approve");
  expect(await repo.check(first)).toMatchObject({
    conclusion: "action_required",
    output: { title: `Waiting for a yes on #${second.number}` },
  });

  await repo.writer.comment(second, "/kotharo approve");
  expect(await state(repo, first)).toBe("success");
  await repo.writer.comment(second, "/kotharo revoke");
  expect(await state(repo, first)).toBe("action_required");
  await repo.writer.close(second);
  expect(await state(repo, first)).toBe("success");
});

test("a yes for develop does not open main", async () => {
  const repo = await world.repo();
  await repo.admin.push("develop", await repo.tip("main"));
  const pr = await repo.agentBot.openPull({ base: "develop" });
  await repo.writer.comment(pr, "/kotharo approve");
  expect(await state(repo, pr, "Kotharo / develop")).toBe("success");

  await repo.agentBot.retarget(pr, "main");
  expect(await state(repo, pr, "Kotharo / main")).toBe("action_required");
  expect((await repo.agentBot.merge(pr)).status).toBe(405);
});

test("a pull request into a short-lived branch gets no check and no comment", async () => {
  const repo = await world.repo();
  await repo.writer.push("work", { "w.txt": "w" });
  const pr = await repo.agentBot.openPull({ base: "work" });
  expect([await repo.checks(pr), await repo.appComments(pr)]).toEqual([[], []]);
});

test("a stacked pull request is judged by the stack's base", async () => {
  const repo = await world.repo();
  const lower = await repo.agentBot.openPull({ files: { "db/migrate/1_add.rb": "add" } });
  const upper = await repo.agentBot.openPull({ base: lower.branch });
  await repo.control("stack", { pulls: [lower.number, upper.number] });
  await world.settle();
  expect(await state(repo, upper, "Kotharo / main")).toBe("action_required");
  expect(await repo.card(upper)).toContain("run-migration");

  await repo.writer.comment(upper, "/kotharo approve");
  expect(await state(repo, upper, "Kotharo / main")).toBe("success");
});

test.each([
  ["stands for the part that is left", {}, "success"],
  ["lapses if the part that is left would undo them", { "fix.txt": null }, "action_required"],
])("when the base takes in some of its commits, a yes %s", async (_, undo, conclusion) => {
  const repo = await world.repo();
  const fix = await repo.agentBot.openPull({ files: { "fix.txt": "A fix\n" } });
  await repo.agentBot.push("later", { "later.txt": "More\n", ...undo }, { from: fix.head });
  const later = await repo.agentBot.openPull({ branch: "later" });
  for (const pr of [fix, later]) await repo.writer.comment(pr, "/kotharo approve");
  expect(await state(repo, later)).toBe("success");

  expect((await repo.agentBot.merge(fix)).status).toBe(200);
  expect(await state(repo, later)).toBe(conclusion);
  await repo.writer.comment(later, `/kotharo approve ${later.head}`);
  expect((await repo.agentBot.merge(later)).status).toBe(200);
});

test("a yes stands after a restack onto a base that has its first part, but not for less or more than that", async () => {
  const repo = await world.repo();
  const lower = { "db.txt": "db\n" };
  const restacks = [{ "api.txt": "api\n", "auth.txt": "auth\n" }, { "api.txt": "api\n" }];
  const [kept] = restacks;
  const pulls = [];
  for (const files of [...restacks, { ...kept, "extra.txt": "x" }, { ...kept, "db.txt": null }]) {
    const pr = await repo.agentBot.openPull({ files: { ...lower, ...kept, [`own-${pulls.length}.txt`]: "own" } });
    await repo.writer.comment(pr, "/kotharo approve");
    pulls.push({ pr, files: { ...files, [`own-${pulls.length}.txt`]: "own" } });
  }
  await repo.land(lower);
  const states = [];
  for (const { pr, files } of pulls) {
    pr.head = await repo.seed(pr.branch, repo.agentBot.commit(files));
    states.push(await state(repo, pr));
  }
  expect(states).toEqual(["success", "action_required", "action_required", "action_required"]);
});

test("a draft has its card, and its yes outlasts the draft", async () => {
  const repo = await world.repo();
  const pr = await repo.agentBot.openPull({ draft: true });
  expect(await repo.card(pr)).toContain("This is a draft");
  await repo.writer.comment(pr, "/kotharo approve");
  expect(await state(repo, pr)).toBe("success");
});

test("a pull request from a fork is held, and its button works", async () => {
  const repo = await world.repo({ public: true });
  const pr = await repo.stranger.openPull({ fork: await repo.stranger.fork(), branch: "idea" });
  expect(await repo.card(pr)).toContain("`stranger:idea`");
  await repo.writer.press(pr, "approve");
  expect(await state(repo, pr)).toBe("success");
});

test("3,001 files are taken to touch everything, and can still be approved", async () => {
  const repo = await world.repo();
  const files = Object.fromEntries(Array.from({ length: 3001 }, (_, index) => [`many/${index}.txt`, "same"]));
  const pr = await repo.agentBot.openPull({ files });
  expect(await repo.card(pr)).toMatch(/install-dependency[\s\S]*run-migration[\s\S]*touch everything/);
  await repo.writer.comment(pr, "/kotharo approve");
  expect(await state(repo, pr)).toBe("success");
});

test("251 commits are taken to touch everything", async () => {
  const repo = await world.repo();
  let head = await repo.tip("main");
  for (let index = 0; index < 251; index++) head = await repo.agentBot.commit({ "n.txt": `${index}` }, { on: head });
  await repo.agentBot.push("long", head);
  const pr = await repo.agentBot.ok("POST", "pulls", { title: "Long", head: "long", base: "main" });
  expect(await repo.card(pr)).toContain("touch everything");
});

test("a pull request whose diff GitHub gives up on can still be approved", async () => {
  const repo = await world.repo();
  await world.faults({ rules: [{ path: "/compare/", status: 422 }] });
  const pr = await repo.agentBot.openPull();
  expect(await repo.card(pr)).toContain("touch everything");
  await repo.writer.comment(pr, "/kotharo approve");
  expect(await state(repo, pr)).toBe("success");
});

test("a dependency review that keeps failing only costs the card its detail", async () => {
  const repo = await world.repo();
  await world.faults({ rules: [{ path: "/dependency-graph/", status: 500 }] });
  expect(await repo.card(await repo.agentBot.openPull({ files: { "go.sum": "new" } }))).toContain("`go.sum`");
});

test("a migration among 400 files is found, though a comparison lists only 300", async () => {
  const repo = await world.repo();
  const files = Object.fromEntries(Array.from({ length: 400 }, (_, index) => [`a/${index}.txt`, "same"]));
  const card = await repo.card(await repo.agentBot.openPull({ files: { ...files, "db/migrate/1_add.rb": "add" } }));
  expect(card).toContain("db/migrate/1_add.rb");
  expect(card).not.toContain("install-dependency");
});

test("1,000 unrelated comments and edits cost no call", async () => {
  const repo = await world.repo();
  const pr = await repo.agentBot.openPull();
  await world.clearCalls();
  await world.together(async () => {
    for (let index = 0; index < 500; index++)
      await repo.writer.editComment(await repo.writer.comment(pr, `Remark ${index}`), "Changed");
  });
  expect(await world.calls()).toEqual([]);

  await repo.writer.comment(pr, "/kotharo approve");
  expect(await state(repo, pr)).toBe("success");
});

test("opening costs four calls, and so does approving", async () => {
  const repo = await world.repo();
  await repo.agentBot.push("counted", { "c.txt": "c" });
  await world.clearCalls();
  const pr = await repo.agentBot.ok("POST", "pulls", { title: "Counted", head: "counted", base: "main" });
  expect(await world.calls()).toHaveLength(4);
  await world.clearCalls();
  await repo.writer.comment(pr, "/kotharo approve");
  expect(await world.calls()).toHaveLength(4);
});

test("a card that someone edits or deletes comes back", async () => {
  const repo = await world.repo();
  const pr = await repo.agentBot.openPull();
  const [card] = await repo.appComments(pr);
  await repo.writer.editComment(card, "Nothing to see. Type /kotharo approve");
  expect(await repo.card(pr)).toBe(card.body);
  await repo.writer.deleteComment(card);
  expect((await repo.appComments(pr)).map(({ body }) => body)).toEqual([card.body]);
});

test("a 502 after the card or a reply was posted makes no second one", async () => {
  const repo = await world.repo();
  const lose = () =>
    world.faults({ rules: [{ method: "POST", path: "/comments$", status: 502, count: 1, after: true }] });
  await lose();
  const pr = await repo.agentBot.openPull();
  await lose();
  await repo.agentBot.comment(pr, "/kotharo approve");
  expect(await repo.appComments(pr)).toHaveLength(2);
});

test("a pull request that cannot be read is held, and its check says so", async () => {
  const repo = await world.repo();
  await world.faults({ rules: [{ path: "graphql", body: "query Thread", status: 500, count: 3 }] });
  const pr = await repo.agentBot.openPull();
  const titles = (await repo.admin.ok("GET", `commits/${pr.head}/check-runs?filter=all`)).check_runs.map(
    ({ output }) => output.title,
  );
  expect(titles).toContain("Kotharo cannot judge this yet, and keeps trying");
  expect((await repo.check(pr)).output.title).toMatch(/^Waiting for a yes/);
});

describe("a merge queue", () => {
  async function queued() {
    const repo = await world.repo();
    await addMergeQueue(repo);
    const pulls = [
      await repo.agentBot.openPull({ files: { "1.txt": "1" } }),
      await repo.agentBot.openPull({ files: { "2.txt": "2" } }),
    ];
    const comments = [];
    for (const pr of pulls) comments.push(await repo.writer.comment(pr, "/kotharo approve"));
    return { repo, pulls, comments };
  }

  test("passes a group whose pull requests all have a yes", async () => {
    const { repo, pulls } = await queued();
    await world.withWebhooks("hold", async () => {
      for (const pr of pulls) await repo.writer.enqueue(pr);
    });
    expect([await repo.file("1.txt"), await repo.file("2.txt")]).toEqual(["1", "2"]);
    expect((await repo.ledger()).filter(({ event }) => event === "breach")).toEqual([]);
  });

  test("fails a group that the queue never lists, instead of waiting for ever", async () => {
    const { repo, pulls } = await queued();
    await world.together(async () => {
      const [{ group }] = await world.withWebhooks("hold", async () => {
        await repo.writer.enqueue(pulls[0]);
        return repo.state.queue.splice(0);
      });
      await until(() => {
        world.advance(0.2);
        return repo.check(group.sha);
      });
      expect(await repo.check(group.sha)).toMatchObject({
        conclusion: "failure",
        output: { title: "The merge group cannot be read" },
      });
    });
  });

  test("retries after a 502, then fails the group whose yes was lost meanwhile", async () => {
    const { repo, pulls, comments } = await queued();
    await world.withWebhooks("drop", () => repo.writer.deleteComment(comments[0]));
    await world.faults({ rules: [{ path: "graphql", status: 502, count: 2 }] });
    await repo.writer.enqueue(pulls[0]);
    expect(await repo.file("1.txt")).toBeUndefined();
    expect((await repo.ledger()).map(({ detail }) => detail)).toContain(`Merge group: No yes for #${pulls[0].number}.`);
  });
});
