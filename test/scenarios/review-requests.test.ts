import { expect, test } from "vitest";
import { until } from "../until.ts";
import { useWorld } from "./harness/use-world.ts";
import { ask, SETTINGS } from "./ref-stories.ts";

const world = useWorld();
const rule = (...from: string[]) => `[[github.approval]]\nfrom = ${JSON.stringify(from)}\n`;
const repoWith = (settings: string) => world.repo({ files: { [SETTINGS]: settings } });
const path = "/requested_reviewers$";
const posts = () => world.calls().filter((call) => call.method === "POST" && call.path.endsWith("requested_reviewers"));

/** Each review request that the app has ever made on the pull request. */
async function requested(repo, pull): Promise<string[]> {
  return (await repo.admin.list(`issues/${pull.number}/events`))
    .filter(({ event, actor }) => event === "review_requested" && actor.id === world.hub.app.bot.id)
    .map((event) => event.requested_reviewer?.login ?? `team ${event.requested_team.slug}`)
    .sort();
}

async function mentions(repo, thread): Promise<string[]> {
  return (await repo.replies(thread)).flatMap((body) => body.match(/(?<=🔔 ).*?(?= Your yes)/) ?? []);
}

function setDraft(repo, pull, draft: boolean) {
  const name = draft ? "convertPullRequestToDraft" : "markPullRequestReadyForReview";
  const mutation = `mutation($id: ID!) { ${name}(input: { pullRequestId: $id }) { clientMutationId } }`;
  return repo.writer.ok("GET", `pulls/${pull.number}`).then(({ node_id: id }) => repo.writer.graphql(mutation, { id }));
}

test("a review is requested when the pull request is ready, of those whose yes could count, once for each decision", async () => {
  const names = [
    "@Writer",
    "@writer2",
    "@reader",
    "@stranger",
    "@maintainer",
    "@acme/platform",
    "@acme/gone",
    "@other/team",
  ];
  const repo = await repoWith(`[github]\nagents = ["maintainer"]\n${rule(...names)}`);
  const pull = await repo.writer.openPull({ draft: true, title: "@stranger", body: "@reader" });
  expect(await requested(repo, pull)).toEqual([]);

  await setDraft(repo, pull, false);
  expect(await requested(repo, pull)).toEqual(["team platform", "writer2"]);

  const both = { reviewers: ["writer2"], team_reviewers: ["platform"] };
  await repo.writer.ok("DELETE", `pulls/${pull.number}/requested_reviewers`, both);
  await setDraft(repo, pull, true);
  await setDraft(repo, pull, false);
  await repo.writer.pushTo(pull, { "more.txt": "more" });
  expect(await requested(repo, pull)).toEqual(["team platform", "writer2"]);

  world.advance(5);
  await repo.writer2.review(pull, "APPROVE");
  await repo.writer.pushTo(pull, { "more.txt": "changed after the yes" });
  expect(await requested(repo, pull)).toEqual(["team platform", "writer2", "writer2"]);
  expect(await mentions(repo, pull)).toEqual([]);
});

test("the owners of the changed paths are asked, and more of them as the change grows", async () => {
  const owners = "/infra/ @acme/platform\n/docs/ @writer2\n";
  const repo = await world.repo({ files: { [SETTINGS]: rule("codeowners"), ".github/CODEOWNERS": owners } });
  const pull = await repo.writer.openPull({ files: { "docs/guide.md": "words" } });
  expect(await requested(repo, pull)).toEqual(["writer2"]);
  await repo.writer.pushTo(pull, { "infra/dns.tf": "records" });
  expect(await requested(repo, pull)).toEqual(["team platform", "writer2"]);
});

test("a review request that GitHub took without saying so is not made again, nor is one that a person made and removed", async () => {
  const repo = await repoWith(rule("@admin"));
  world.clearCalls();
  const pull = await world.together(async () => {
    await world.faults({ rules: [{ method: "POST", path, after: true, count: 1 }] });
    return repo.writer.openPull();
  });
  expect(await requested(repo, pull)).toEqual(["admin"]);
  expect(posts()).toHaveLength(1);

  const draft = await repo.writer.openPull({ draft: true });
  for (const method of ["POST", "DELETE"])
    await repo.writer.ok(method, `pulls/${draft.number}/requested_reviewers`, { reviewers: ["admin"] });
  await setDraft(repo, draft, false);
  expect(await requested(repo, draft)).toEqual([]);
});

test("one name that GitHub refuses is mentioned instead, and costs the others and the check nothing", async () => {
  const repo = await repoWith(rule("@writer2", "@acme/platform"));
  await world.faults({ rules: [{ method: "POST", path, body: "platform", status: 422 }] });
  const pull = await repo.writer.openPull();
  expect(await requested(repo, pull)).toEqual(["writer2"]);
  await repo.writer2.review(pull, "APPROVE");
  expect((await repo.check(pull)).conclusion).toBe("success");
  expect(await mentions(repo, pull)).toEqual(["@acme/platform"]);
  expect(await repo.issues()).toEqual([]);
});

test("elsewhere they are mentioned once, after the card, and users' text mentions nobody", async () => {
  const repo = await repoWith(rule("@writer", "@writer2", "@acme/platform"));
  await repo.writer.push("@stranger", { "work.txt": "work" });
  await world.faults({
    rules: [{ method: "POST", path: "/comments$", body: "Your yes is wanted", after: true, count: 1 }],
  });
  const { thread, id } = await ask(repo, "delete branch @stranger");
  await repo.writer.comment(thread, "/kotharo recheck");
  expect(await repo.card(thread)).toContain(`kotharo:card ${id}`);
  expect((await mentions(repo, thread)).map((line) => line.split(" ").sort())).toEqual([
    ["@acme/platform", "@writer2"],
  ]);
  const outsideCode = (await repo.replies(thread)).join().replace(/`.*?`/g, "");
  expect(outsideCode).not.toContain("@stranger");
});

test("where no rule names anyone, nobody is looked up or asked", async () => {
  const repo = await world.repo();
  world.clearCalls();
  await repo.agentBot.openPull();
  expect(world.calls().filter((call) => /collaborators|events|reviewers/.test(call.path))).toEqual([]);
});

test("a crash just after the review request does not repeat it, though someone removes it meanwhile", async () => {
  const repo = await repoWith(rule("@admin"));
  await world.spawnApp();
  const pull = await world.together(async () => {
    await world.faults({ rules: [{ method: "POST", path, after: true, hang: true }] });
    const opened = await repo.writer.openPull();
    await until(async () => (await requested(repo, opened)).length > 0 && (await repo.card(opened)) !== "");
    await world.stopApp();
    await world.heal();
    await repo.writer.ok("DELETE", `pulls/${opened.number}/requested_reviewers`, { reviewers: ["admin"] });
    await world.startApp();
    return opened;
  });
  expect(await requested(repo, pull)).toEqual(["admin"]);
});
