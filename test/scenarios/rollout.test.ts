import { expect, test } from "vitest";
import { Client } from "../web/client.ts";
import { mayRewrite } from "./grant-stories.ts";
import { deploy } from "./harness/deploys.ts";
import { useWorld } from "./harness/use-world.ts";
import { breachReports } from "./ref-stories.ts";

const world = useWorld({ env: { KOTHARO_OBSERVE: "svc-*" } });

test("what an org did while observed is summed up, granted with one passkey tap, and still works once enforced", async () => {
  await world.profile('[[github.approval]]\nfor = ["force-push"]\nproof = "passkey"\n');
  const environments = ["production", "preview-1", "preview-2"];
  const shop = await world.repo({ name: "svc-shop", environments });
  const repos = [shop, await world.repo({ name: "svc-b" }), await world.repo({ name: "svc-c" })];
  const [updater, releaser] = [await shop.bot("updater"), await shop.bot("releaser")];
  const actions = await shop.bot("github-actions");
  const app = Object.assign(
    world.hub.apps.find(({ slug }) => slug === "releaser"),
    { private: true },
  );
  let serial = 0;
  const push = (actor, path: string) =>
    actor.api("PATCH", "git/refs/heads/main", { sha: actor.commit({ [path]: `${++serial}` }) });
  const update = () => updater.openPull({ files: { "versions.txt": `${++serial}` } });

  for (const repo of repos) await mayRewrite(repo, repo.as(updater.token), `updater/${repo.name}`);
  for (const _ of [1, 2]) {
    await push(releaser, "CHANGELOG.md");
    await updater.merge(await update(), { merge_method: "squash" });
    await mayRewrite(shop, shop.writer, "refs/tags/v1");
  }
  await shop.writer.merge(await update());
  await push(actions, "badge.svg");
  await shop.writer.ok("DELETE", "git/refs/tags/v1");
  for (const name of environments) await deploy(world, shop, name);
  const { id } = await shop.writer.ok("POST", "deployments", { ref: "main", environment: "hosted", auto_merge: false });
  await shop.writer.ok("POST", `deployments/${id}/statuses`, { state: "success" });

  const { stdout } = await world.cli(["doctor"]);
  expect(stdout).toContain("15 actions would have been held in 3 observed repos in the last 30 days.");
  expect(stdout.match(/(?<=Proposed, to ask in ).*/g).sort()).toEqual([
    "acme/.github: /kotharo grant rewrite updater/** to updater[bot] until ended in svc-b svc-c svc-shop",
    "acme/svc-shop: /kotharo grant deploy preview-* until ended",
    "acme/svc-shop: /kotharo grant merge main to updater[bot] until ended paths versions.txt",
    "acme/svc-shop: /kotharo grant move-tag v1 to writer for 90d",
    "acme/svc-shop: /kotharo grant push main to releaser[bot]:<App-ID> until ended paths CHANGELOG.md",
  ]);
  expect(stdout).toMatch(/Left: GitHub Actions pushes.*\n +"github-actions\S* pushed straight to "main": 1 time/);
  expect(stdout).toContain(`${world.app}/rollout`);

  const [admin, writer, stranger] = await Promise.all(
    ["admin", "writer", "stranger"].map((login) => new Client(world.app).signIn(login)),
  );
  expect((await stranger.send("/rollout")).text).not.toContain("svc-");
  expect((await writer.send("/rollout")).html).not.toMatch(/name="grant"|opened to everyone/);
  const key = await admin.enrol("Phone");
  const grant = [...(await admin.send("/rollout")).html.matchAll(/name="grant" value="([^"]*)"/g)].map(([, v]) => v);
  expect((await admin.challenge("/rollout", { grant, "app-id:releaser": "" })).message).toContain("type the App ID");
  const form = await admin.signed("/rollout", key, { grant, "app-id:releaser": String(app.id) });
  expect((await world.step(() => admin.post("/rollout", form))).text).toContain("You made 5 grants");
  expect((await admin.send("/rollout")).text).toContain("Grants in force cover 11. That leaves 4.");

  await world.restart({ KOTHARO_OBSERVE: "" });
  expect(await mayRewrite(repos[1], repos[1].as(updater.token), "updater/new")).toBe(true);
  expect(await mayRewrite(shop, shop.writer, "updater/new")).toBe(false);
  expect((await push(releaser, "CHANGELOG.md")).status).toBe(200);
  expect((await push(actions, "badge.svg")).status).not.toBe(200);
  expect((await updater.merge(await update())).status).toBe(200);
  expect(await (await deploy(world, shop, "preview-2")).state()).toBe("approved");
  expect(await breachReports(shop)).toEqual([]);
}, 90_000);
