import { expect, test } from "vitest";
import { deploy, ENVIRONMENTS, lastCard } from "./harness/deploys.ts";
import { useWorld } from "./harness/use-world.ts";

const world = useWorld();

async function waiting() {
  const repo = await world.repo({ environments: ENVIRONMENTS });
  const pr = await repo.agentBot.openPull();
  return { ...repo, repo, pr, state: async () => (await repo.check(pr)).conclusion };
}

test("an Approve button whose webhook is late does not lift a denial made after it", async () => {
  const { pr, admin, writer, state } = await waiting();
  await world.withWebhooks("drop", () => admin.press(pr, "approve"));
  await writer.comment(pr, "/kotharo deny");
  await world.redeliver("check_run.requested_action");
  expect(await state()).toBe("failure");
});

test("an approving review that is found late does not lift its author's later denial", async () => {
  const { repo, pr, writer, agentBot, state } = await waiting();
  await world.withWebhooks("drop", async () => {
    await writer.review(pr, "APPROVE");
    await agentBot.pushTo(pr, {});
  });
  world.advance(5);
  await writer.comment(pr, "/kotharo deny");
  await world.redeliver("pull_request_review.submitted");
  expect(await repo.card(pr)).toContain("Denied by");
  expect(await state()).toBe("failure");
});

test("the id of a deployment that has ended neither denies the merge nor lifts its denial", async () => {
  const { repo, pr, admin, writer, state } = await waiting();
  await deploy(world, repo, "staging", { ref: pr.branch });
  const { id } = await lastCard(repo, pr);
  await admin.comment(pr, `/kotharo approve ${id}`);

  await writer.comment(pr, `/kotharo deny ${id}`);
  expect(await state()).toBe("action_required");
  expect((await repo.replies(pr)).at(-1)).toContain("nothing by that name");

  await writer.comment(pr, "/kotharo deny");
  await admin.comment(pr, `/kotharo revoke ${id} writer`);
  await writer.comment(pr, `/kotharo revoke ${id}`);
  expect(await state()).toBe("failure");
});

test("the id of a ref request that has just ended leaves the others in its thread alone", async () => {
  const { repo, pr, admin, writer, agentBot } = await waiting();
  await repo.seed("spare", repo.tip("main"));
  const issue = await writer.openIssue({ title: "Chores" });
  await writer.comment(issue, `/kotharo delete branch ${pr.branch}`);
  const { id } = await lastCard(repo, issue, "delete branch");
  await writer.comment(issue, "/kotharo delete branch spare");
  const spare = async () => (await lastCard(repo, issue, "delete branch `spare`")).heading;
  await world.withWebhooks("drop", async () => {
    await admin.comment(issue, `/kotharo deny ${id}`);
    await agentBot.pushTo(pr, { "more.txt": "More\n" });
  });
  await writer.comment(issue, "/kotharo recheck");
  expect(await spare()).toContain("Waiting for a yes");
  expect((await repo.replies(issue)).at(-1)).toContain("nothing by that name");

  await admin.comment(issue, "/kotharo deny");
  await admin.comment(issue, `/kotharo revoke ${id}`);
  expect(await spare()).toContain("Denied");
});

test("the command on a denied card lifts the denial of that request alone", async () => {
  const { repo, pr, admin, writer, state } = await waiting();
  await deploy(world, repo, "staging", { ref: pr.branch });
  await writer.comment(pr, "/kotharo deny");
  await admin.comment(pr, /`(\/kotharo revoke .*?)`/.exec(await repo.card(pr))[1]);
  expect(await state()).toBe("action_required");
  expect((await lastCard(repo, pr)).heading).toContain("Denied");
});
