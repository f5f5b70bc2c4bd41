import { describe, expect, test } from "vitest";
import { TerminalError } from "../../src/core/failures.ts";
import { runOrStallWithoutRepo } from "../../src/engine/jobs/stalled.ts";
import { withStore } from "../../src/service/storage.ts";
import { useWorld } from "./harness/use-world.ts";
import { ALL_RULESETS, MERGE, namesOf, rulesetNamed, writes } from "./protections.ts";

const world = useWorld();
const unprotect = (login: string, ...args: string[]) =>
  world.cli(["unprotect", ...args], { env: { GH_TOKEN: world.tokens[login], GITHUB_API_URL: world.api } });

describe("kotharo doctor", () => {
  test("finds nothing wrong with a working installation", async () => {
    const repo = await world.repo();
    const { code, stdout } = await world.cli(["doctor"]);
    expect(stdout).toContain(`${repo.fullName}: enforced`);
    expect(stdout).toContain("0 problems, and 0 changes");
    expect(code).toBe(0);
  });

  test("says what would change, and changes nothing", async () => {
    const repo = await world.repo();
    const { id } = await rulesetNamed(repo, MERGE);
    await world.withWebhooks("drop", () => repo.admin.ok("PUT", `rulesets/${id}`, { enforcement: "disabled" }));
    world.clearCalls();

    expect((await world.cli(["doctor", repo.name])).stdout).toContain(
      `${repo.fullName}: would set the enforcement of the ruleset \`${MERGE}\``,
    );
    const observing = await world.cli(["doctor", repo.name], { env: { KOTHARO_OBSERVE: "*" } });
    expect(observing.stdout.match(/would remove the ruleset/g)).toHaveLength(4);
    expect(writes(world)).toEqual([]);
  });

  test("names a missing event and a broken settings file", async () => {
    const repo = await world.repo({ files: { ".claude/kotharo.toml": '[autonomy]\nlevle = "guided"' } });
    const { events } = world.hub.app;
    world.hub.app.events = events.filter((name) => name !== "merge_group");
    const { code, stdout } = await world.cli(["doctor", repo.name]);
    world.hub.app.events = events;
    expect(stdout).toContain("The app lacks the event merge_group");
    expect(stdout).toContain(`${repo.fullName}: .claude/kotharo.toml:2:`);
    expect(code).toBe(1);
  });

  test("names a stalled job that has no repo to be reported in", async () => {
    const repo = await world.repo();
    const subject = { kind: { name: "sweep" }, id: 7, part: "" };
    const run = (work) =>
      withStore((store) => runOrStallWithoutRepo({ store, subject, log: { warn() {} } }, work), world.fleet.env);
    await run(() => Promise.reject(new TerminalError("It cannot go on.")));
    const { code, stdout } = await world.cli(["doctor", repo.name]);
    await run(async () => {});
    expect([code, stdout]).toEqual([1, expect.stringMatching(/The job sweep:7.* has stalled.*It cannot go on/)]);
  });

  test.each([
    ["a missing secret", [], { WEBHOOK_SECRET: "" }, "WEBHOOK_SECRET is not set"],
    ["another app's id", [], { APP_ID: "999999" }, "GitHub answered 401"],
    ["a repo that is not there", ["nowhere"], {}, "no repo called nowhere"],
  ])("fails on %s", async (_, args, env, message) => {
    const { code, stdout } = await world.cli(["doctor", ...args], { env });
    expect(stdout).toContain(message);
    expect(code).toBe(1);
  });
});

describe("kotharo unprotect", () => {
  test.each([
    ["writer", "acme/guarded", "no admin"],
    ["admin", "acme/nowhere", "no repo acme/nowhere"],
    ["admin", "guarded", "owner/repo"],
    ["nobody", "acme/guarded", "GH_TOKEN"],
  ])("as %s, on %s, refuses", async (login, name, message) => {
    const repo = await world.repo({ name: `guarded-${login}-${name.length}` });
    const { code, stderr } = await unprotect(login, name.replace("guarded", repo.name));
    expect(stderr).toContain(message);
    expect(code).toBe(1);
    expect(await namesOf(repo)).toEqual(ALL_RULESETS);
  });

  test("with the server down, lets an admin merge, and leaves other rulesets alone", async () => {
    const repo = await world.repo({ environments: ["production"] });
    const rules = () => repo.admin.ok("GET", "environments/production/deployment_protection_rules");
    await repo.admin.ok("POST", "rulesets", { name: "Ours", enforcement: "disabled" });
    const pr = await repo.writer.openPull();
    expect((await rules()).total_count).toBe(1);

    await world.together(async () => {
      await world.stopApp();
      expect((await unprotect("admin", repo.fullName)).code).toBe(0);
      expect(await namesOf(repo)).toEqual(["Ours"]);
      expect((await rules()).total_count).toBe(0);
      expect((await repo.admin.merge(pr)).status).toBe(200);
      expect((await unprotect("admin", repo.fullName)).stdout).toContain("has none of the app's protections");
      await world.startApp();
    });
  });
});
