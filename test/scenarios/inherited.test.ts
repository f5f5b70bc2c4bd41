import { describe, expect, test } from "vitest";
import { AUTONOMOUS, deploy, ENVIRONMENTS, lastCard, standingIssue } from "./harness/deploys.ts";
import { useWorld } from "./harness/use-world.ts";

const world = useWorld();
const HELD = "action_required";

/** A pull request of two commits that `writer2` has objected to. */
async function objectedTo(command = "deny not this way", files = {}) {
  const repo = await world.repo({ files: { ...AUTONOMOUS, ...files }, environments: ENVIRONMENTS });
  const { agentBot } = repo;
  const old = await agentBot.openPull();
  const first = old.head;
  const last = await agentBot.pushTo(old, { "bad.txt": "bad" });
  await repo.writer2.comment(old, `/kotharo ${command}`);
  return {
    ...repo,
    repo,
    old,
    first,
    last,
    denial: `pr-${old.number}-denial`,
    async openAt(sha: string) {
      const branch = `again-${world.hub.nextId()}`;
      await agentBot.ok("POST", "git/refs", { ref: `refs/heads/${branch}`, sha });
      return agentBot.openPull({ branch });
    },
    approve: (actor, pr, names = "") => actor.comment(pr, `/kotharo approve ${pr.head} ${names}`),
    state: async (pr) => (await repo.check(pr)).conclusion,
  };
}

function pile(actor, on: string, commits: number): string {
  let sha = on;
  for (let n = 0; n < commits; n++) sha = actor.commit({ "count.txt": `${n}` }, { on: sha });
  return sha;
}

describe("a denial follows its commits", () => {
  test.each(["the same head", "a descendant", "the first commit", "150 more commits"])(
    "into a pull request with %s, where only its author or an admin can lift it",
    async (what) => {
      const { repo, old, first, last, denial, agentBot, writer, writer2, openAt, approve, state } = await objectedTo();
      await agentBot.close(old);
      const more = { "a descendant": 1, "150 more commits": 150 }[what] ?? 0;
      const pr = await openAt(pile(agentBot, what === "the first commit" ? first : last, more));
      expect(await repo.card(pr)).toMatch(new RegExp(`#${old.number}, whose merge was denied.*writer2.*not this way`));
      await approve(writer, pr, `all ${denial}`);
      expect(await state(pr)).toBe(HELD);
      await approve(writer2, pr, denial);
      expect((await agentBot.merge(pr)).status).toBe(200);
      expect(await (await deploy(world, repo, "dev")).state()).toBe("approved");
    },
  );

  test.each(["retargeted", "force-pushed away", "left open"])("when its pull request is %s", async (how) => {
    const { repo, old, last, denial, agentBot, admin, openAt, approve, state } = await objectedTo();
    await repo.seed("topic", repo.tip("main") as string);
    if (how === "retargeted") await agentBot.retarget(old, "topic");
    if (how === "force-pushed away") await repo.seed(old.branch, agentBot.commit({ "fine.txt": "fine" }));
    const pr = await openAt(pile(agentBot, last, 1));
    await approve(admin, pr, "all");
    expect(await state(pr)).toBe(HELD);
    await approve(admin, pr, denial);
    expect(await state(pr)).toBe("success");
  });

  test("into a pull request that makes the same change with new commits, and on from there", async () => {
    const text = (first: string, last: string) => `${first}\n${"same\n".repeat(9)}${last}\n`;
    const repo = await world.repo({ files: { "app.txt": text("one", "safe") } });
    const { agentBot, writer, writer2 } = repo;
    const old = await agentBot.openPull({ files: { "app.txt": text("one", "unsafe") } });
    const denial = `pr-${old.number}-denial`;
    await writer2.comment(old, "/kotharo deny");
    await agentBot.close(old);
    await repo.seed("main", { "app.txt": text("one\ntwo", "safe") });

    const reworked = await agentBot.openPull({ files: { "app.txt": text("one\ntwo", "safer") } });
    expect(await repo.card(reworked)).not.toContain(denial);
    const rebased = await agentBot.openPull({ files: { "app.txt": text("one\ntwo", "unsafe") } });
    await agentBot.pushTo(rebased, { "more.txt": "More\n" });
    await writer.comment(rebased, `/kotharo approve ${rebased.head}`);
    expect((await repo.check(rebased)).conclusion).toBe(HELD);
    await writer2.comment(rebased, `/kotharo approve ${rebased.head} ${denial}`);
    expect((await agentBot.merge(rebased)).status).toBe(200);
  });

  test("into a force-push to main", async () => {
    const { repo, old, first, denial, agentBot, maintainer, admin } = await objectedTo();
    await agentBot.close(old);
    const issue = await agentBot.openIssue({ title: "Please" });
    await agentBot.comment(issue, `/kotharo force-push main ${first}`);
    const { id } = await lastCard(repo, issue, "main");
    await maintainer.comment(issue, `/kotharo approve ${id} all ${denial}`);
    expect(repo.tip("main")).not.toBe(first);
    await admin.comment(issue, `/kotharo approve ${id} ${denial}`);
    expect(repo.tip("main")).toBe(first);
  });

  test.each([0, 260])("into a deploy that would run unasked, under %i more commits", async (more) => {
    const { repo, old, last, denial, agentBot, writer2 } = await objectedTo();
    await agentBot.close(old);
    const job = await deploy(world, repo, "dev", { ref: pile(agentBot, last, more) });
    const issue = await standingIssue(repo, "dev");
    const { id } = await lastCard(repo, issue);
    await writer2.comment(issue, `/kotharo approve ${id}`);
    expect(await job.state()).toBe("waiting");
    await writer2.comment(issue, `/kotharo approve ${id} ${denial}`);
    expect(await job.state()).toBe("approved");
  });

  test("but not into a preview of its own open pull request", async () => {
    const { repo, old } = await objectedTo();
    expect(await (await deploy(world, repo, "dev", { ref: old.branch })).state()).toBe("approved");
  });

  test("into a pull request that is approved already, and leaves it when it is lifted", async () => {
    const { old, last, agentBot, writer, writer2, openAt, approve, state } = await objectedTo("status");
    const pr = await openAt(pile(agentBot, last, 1));
    await approve(writer, pr);
    await writer2.comment(old, "/kotharo deny");
    expect(await state(pr)).toBe(HELD);
    await writer2.comment(old, "/kotharo revoke");
    expect(await state(pr)).toBe("success");
  });

  test("but not down into the pull request that it was built on", async () => {
    const { old, last, agentBot, writer, writer2, openAt, approve, state } = await objectedTo("status");
    const above = await openAt(pile(agentBot, last, 1));
    await writer2.comment(above, "/kotharo deny");
    await approve(writer, old);
    expect(await state(old)).toBe("success");
  });

  test("but not once they are on the base", async () => {
    const { repo, old, last, agentBot } = await objectedTo();
    await agentBot.close(old);
    await repo.seed("main", last);
    expect(await repo.card(await agentBot.openPull())).not.toContain("denied");
  });

  test("and takes a passkey to lift where it did before", async () => {
    const settings = '[[github.approval]]\nfor = ["merge"]\nproof = "passkey"';
    const { repo, old, last, denial, agentBot, admin, openAt, approve } = await objectedTo("deny", {
      ".claude/kotharo.toml": settings,
    });
    await agentBot.close(old);
    const pr = await openAt(last);
    await approve(admin, pr, denial);
    expect((await repo.replies(pr)).at(-1)).toContain("needs a passkey");
  });
});

describe("lifting an inherited denial", () => {
  test("lasts through pushes and into later pull requests, until that yes is revoked", async () => {
    const { repo, old, last, denial, agentBot, admin, openAt, approve } = await objectedTo();
    await agentBot.close(old);
    const pr = await openAt(last);
    await approve(admin, pr, denial);
    await agentBot.pushTo(pr, { "more.txt": "more" });
    const later = await openAt(pile(agentBot, last, 1));
    for (const one of [pr, later]) expect(await repo.card(one)).not.toContain(denial);
    await admin.comment(pr, "/kotharo revoke");
    for (const one of [pr, later]) expect(await repo.card(one)).toContain(`⬜ \`${denial}\``);
  });

  test("ends with its comment, also where the merge has been approved since", async () => {
    const { old, last, denial, agentBot, admin, writer, openAt, approve, state } = await objectedTo();
    await agentBot.close(old);
    const pr = await openAt(last);
    const lifting = await approve(admin, pr, denial);
    await agentBot.pushTo(pr, { "more.txt": "more" });
    await approve(writer, pr);
    expect(await state(pr)).toBe("success");
    await admin.deleteComment(lifting);
    expect(await state(pr)).toBe(HELD);
  });

  test("covers only the commits that the request brought", async () => {
    const { repo, old, first, last, denial, agentBot, admin, openAt, approve } = await objectedTo();
    await agentBot.close(old);
    const pr = await openAt(first);
    await approve(admin, pr, denial);
    await agentBot.pushTo(pr, last);
    expect(await repo.card(pr)).toContain(`⬜ \`${denial}\``);
  });

  test("does not lift a later denial", async () => {
    const { old, last, denial, agentBot, admin, writer2, openAt, approve, state } = await objectedTo();
    const pr = await openAt(pile(agentBot, last, 1));
    await approve(admin, pr, `all ${denial}`);
    await writer2.comment(old, "/kotharo deny and I mean it");
    expect(await state(pr)).toBe(HELD);
  });
});

describe("holds and risk gates", () => {
  test("follow, also those from after the closing, and are released once", async () => {
    const { repo, old, last, agentBot, writer, openAt, approve, state } = await objectedTo("hold ask legal");
    await agentBot.close(old);
    const pr = await openAt(last);
    await approve(writer, pr, `all pr-${old.number}-hold`);
    expect(await repo.card(pr)).toContain(`\`ask legal\`, from #${old.number}`);
    expect(await state(pr)).toBe("success");
    await writer.label(old, "risk:billing");
    expect(await state(pr)).toBe(HELD);
    await approve(writer, pr, "risk:billing");
    expect((await agentBot.merge(pr)).status).toBe(200);
    expect(await (await deploy(world, repo, "dev")).state()).toBe("approved");
  });

  test("do not follow once released", async () => {
    const { old, last, agentBot, writer, openAt, approve, state } = await objectedTo("hold");
    await approve(writer, old, "hold");
    await agentBot.close(old);
    const pr = await openAt(last);
    await approve(writer, pr);
    expect(await state(pr)).toBe("success");
  });

  test("cannot be released by someone whom self = false excluded before", async () => {
    const repo = await world.repo({
      files: { ".claude/kotharo.toml": '[[github.approval]]\nfor = ["pass-risk-gate"]\nself = false' },
    });
    const old = await repo.writer.openPull({ labels: ["risk:billing"] });
    await repo.writer.close(old);
    await repo.agentBot.ok("POST", "git/refs", { ref: "refs/heads/again", sha: old.head });
    const pr = await repo.agentBot.openPull({ branch: "again" });
    await repo.writer.comment(pr, `/kotharo approve ${pr.head} all risk:billing`);
    expect(await repo.card(pr)).toContain("⬜ `risk:billing`");
  });
});

test.each(["comment", "review"])("a denial by %s counts if the app hears of the closing with it", async (via) => {
  const { repo, old, last, denial, agentBot, writer2, openAt } = await objectedTo("status");
  await world.withWebhooks("hold", async () => {
    await (via === "review" ? writer2.review(old, "REQUEST_CHANGES") : writer2.comment(old, "/kotharo deny"));
    await agentBot.close(old);
  });
  expect(await repo.card(await openAt(last))).toContain(`⬜ \`${denial}\``);
});

test("opening costs four calls, whatever was denied and closed before", async () => {
  const { old, last, agentBot, openAt } = await objectedTo();
  await agentBot.close(old);
  for (const open of [() => agentBot.openPull(), () => openAt(pile(agentBot, last, 1))]) {
    world.clearCalls();
    await open();
    expect(world.calls()).toHaveLength(4);
  }
});
