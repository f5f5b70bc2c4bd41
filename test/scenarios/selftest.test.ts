import { spawn } from "node:child_process";
import { once } from "node:events";
import { refusalOf } from "../../src/cli/selftest/probe.ts";
import { PROBES, selftest } from "../../src/cli/selftest/run.ts";
import { CLI } from "../sandbox/app/build.ts";
import { OPPOSITES } from "../sandbox/model/opposites.ts";
import { useWorld } from "./harness/use-world.ts";
import { events, sweep } from "./ref-stories.ts";

const world = useWorld();

async function run(repo, { token = world.tokens.admin, ...options } = {}) {
  const lines = [];
  const code = await selftest(repo.fullName, {
    env: { ...world.appEnv, GH_TOKEN: token },
    print: (line) => lines.push(line),
    confirm: async () => true,
    signal: new AbortController().signal,
    patienceMs: 10,
    ...options,
  });
  const labelled = (label) => lines.filter((line) => line.startsWith(`${label} `)).map((line) => line.slice(9));
  return { code, text: lines.join("\n"), labelled };
}

const contents = (repo) => structuredClone({ refs: repo.refs(), rulesets: repo.state.rulesets });

test("on a protected repo all is ok, nothing else is touched, and the running server neither reports nor repairs", async () => {
  const repo = await world.repo();
  await repo.bot("dependabot");
  const pull = await repo.agentBot.openPull();
  await repo.writer.push("kotharo/selftest/mine", { "mine.txt": "not the self-test's" });
  const [before, ledger] = [contents(repo), await repo.ledger()];
  const knownCommits = new Set(repo.state.suites.keys());

  // Webhooks that are lost or out of order leave the server to judge a tag's moves without knowing who made them.
  await world.faults({ chaos: { drop: 0.3, reorder: 0.3 } });
  const { code, text, labelled } = await run(repo);
  expect(text).toMatch(/It adds pull_request\.required_reviewers = \[\].*Tried as admin.*13 ok, 0 different/s);
  expect(text).not.toContain("There was no");
  expect([code, labelled("ok").length]).toEqual([0, PROBES.length]);
  await world.heal();
  await world.settle();
  await sweep(world);

  expect(contents(repo)).toEqual(before);
  expect(await repo.ledger()).toEqual(ledger);
  expect(await repo.issues()).toEqual([]);
  expect((await repo.checks(pull)).map(({ conclusion }) => conclusion)).toEqual(["action_required"]);
  const posted = [...repo.state.suites].filter(([sha]) => !knownCommits.has(sha)).flatMap(([, suites]) => suites);
  expect(new Set(posted.flatMap(({ runs }) => runs.map(({ name }) => name)))).toEqual(new Set(["Kotharo self-test"]));

  await repo.seed("kotharo/selftest/mine", null);
  expect(await events(repo, "breach")).toHaveLength(1);
});

describe("in a repo that the server has not heard of", () => {
  async function unprotectedRepo(options = {}) {
    await world.faults({ webhooks: "drop" });
    return world.repo(options);
  }

  const CASES = {
    "updateRefs-ignores-bypass": [[/honours the app's bypass/, /workflow/], /then writes by REST.*no longer atomic/s],
    "updateRefs-refuses-workflows": [[/workflow/], /then writes by REST.*\.github\/workflows/s],
    "updateRefs-ignores-beforeOid": [[/if one of them has moved/], /overwrite a newer push/],
    "updateRefs-is-not-atomic": [[/if one of them has moved/], /refused one change and made the other/],
    "updateRefs-refuses-vaguely": [[/Someone else's ruleset/], /takes this for a passing fault/],
    "rest-ignores-bypass": [[/REST ref calls/], /refused a push to a long-lived branch/],
    "admins-pass-rulesets": [[/a person's pushes/], /allowed admin a push to a long-lived branch, a force-push/],
    "custom-refs-are-refused": [[/deleted branch/, /annotated tag/], /refused to save the backup.*\/kotharo restore/s],
    "custom-refs-peel-tags": [[/annotated tag/], /lose its message/],
    "rulesets-lose-parameters": [[/app's rulesets as sent/], /changed the rules of "kotharo: merge/],
    "rulesets-gain-parameters": [[], /adds .*require_extra_approval_for_unattributed_changes = true/],
    "rulesets-lose-users": [[/grant's bypass list/], /changed the bypass list.*affects grants/s],
    "rulesets-lose-exclusions": [[/app's rulesets as sent/, /excluded patterns/], /changed the targets/],
    "oldest-check-wins": [[/the newest counts/], /refused a commit whose newest run had passed.*affects merges/s],
    "ref-reads-lag": [[/Reads show a push/], /still showed the old tip/],
    "activity-names-nobody": [[/activity/], /listed no such push/],
  };

  test.each(OPPOSITES)("%s shows on its own lines, and on no others", async (opposite) => {
    const [assumptions, explanation] = CASES[opposite];
    const repo = await unprotectedRepo();
    const before = contents(repo);
    await world.faults({ opposites: [opposite] });
    const { code, text, labelled } = await run(repo);
    expect(labelled("differs")).toEqual(assumptions.map((one) => expect.stringMatching(one)));
    expect(text).toMatch(explanation);
    expect(code).toBe(assumptions.length > 0 ? 2 : 0);
    expect(contents(repo)).toEqual(before);
  });

  test("a plan without rulesets differs, and what needs none is still tried", async () => {
    const { code, text } = await run(await unprotectedRepo({ plan: "free" }));
    expect(text).toMatch(/plan has no rulesets.*6 ok, 1 different, 6 skipped, 0 errors/s);
    expect(code).toBe(2);
  });

  test("a refusal that every call gets, or a rate limit, is never taken for the expected one", async () => {
    const repo = await unprotectedRepo();
    await world.faults({
      rules: [{ method: "POST", path: "graphql", body: "mutation Swap", status: 422, message: "Not today" }],
    });
    expect((await run(repo)).labelled("error")).toEqual([expect.stringContaining("if one of them has moved")]);

    const limit = Object.assign(new Error("API rate limit exceeded"), { status: 403 });
    await expect(refusalOf(Promise.reject(limit))).rejects.toBe(limit);
  });

  test("an outage is an error, what is left is named, and the next run removes it", async () => {
    const repo = await unprotectedRepo();
    const before = contents(repo);
    await world.faults({
      rules: [
        { method: "POST", path: "/rulesets$", count: 1, after: true },
        { method: "DELETE", path: "annotated$" },
      ],
    });
    const failed = await run(repo, { token: "" });
    expect(failed.labelled("error")).toEqual(["GitHub stores the app's rulesets as sent"]);
    expect(failed.labelled("skipped")).toEqual([expect.stringContaining("a person's pushes")]);
    const [left] = Object.keys(repo.refs("refs/tags/"));
    expect(failed.labelled("left")).toEqual([`${left}: GitHub answered 502: Server Error`]);
    expect([failed.code, repo.state.rulesets]).toEqual([1, []]);

    await world.faults({ rules: [] });
    const next = await run(repo);
    expect(next.text).toContain(`still going:\n      ${left}\n`);
    expect([next.code, contents(repo)]).toEqual([0, before]);
  });

  test("nothing is written after a no, or where the run could not work or tidy up", async () => {
    const repo = await unprotectedRepo();
    const archived = await unprotectedRepo();
    archived.state.archived = true;
    const empty = await unprotectedRepo();
    empty.state.refs.clear();
    world.clearCalls();
    expect(await run(repo, { confirm: async () => false })).toMatchObject({
      code: 1,
      text: expect.stringContaining("Nothing was changed"),
    });
    await expect(run({ fullName: "shop" })).rejects.toThrow("owner/repo");
    await expect(run({ fullName: "acme/none" })).rejects.toThrow("is installed on no repo acme/none");
    await expect(run(archived)).rejects.toThrow("is archived");
    await expect(run(empty)).rejects.toThrow("is empty");
    await expect(run(repo, { token: world.tokens.reader })).rejects.toThrow("reader's, who cannot push");
    await expect(run(repo, { token: "ghp_expired" })).rejects.toThrow("GH_TOKEN does not work");
    const keepTags = { conditions: { ref_name: { include: ["~ALL"] } }, rules: [{ type: "deletion" }] };
    await repo.admin.ok("POST", "rulesets", { name: "keep tags", target: "tag", enforcement: "active", ...keepTags });
    await expect(run(repo)).rejects.toThrow('"keep tags" would keep the self-test from deleting its own refs');
    expect(world.calls().filter(({ method, path }) => method !== "GET" && !path.endsWith("access_tokens"))).toEqual([]);
  });

  test("the command refuses without a terminal, tidies up after Ctrl-C, and after a run that was killed", async () => {
    const repo = await unprotectedRepo();
    const before = contents(repo);
    const refused = await world.cli(["selftest", repo.fullName]);
    expect([refused.code, contents(repo)]).toEqual([1, before]);
    expect(refused.stdout + refused.stderr).toMatch(/It will:\n {2}- make.*Add --yes/s);

    async function stopWith(signal) {
      const options = { env: world.appEnv, cwd: world.hub.dir };
      const child = spawn(process.execPath, [CLI, "selftest", repo.fullName, "--yes"], options);
      let [output, isSent] = ["", false];
      child.stdout.on("data", (data) => {
        output += data;
        if (!isSent && output.includes("ok       updateRefs honours")) isSent = child.kill(signal);
      });
      const [code] = await once(child, "close");
      return { code, output };
    }
    await stopWith("SIGKILL");
    expect(contents(repo)).not.toEqual(before);
    const { code, output } = await stopWith("SIGINT");
    expect(output).toMatch(/another run has left.*Interrupted after.*are removed/s);
    expect([code, contents(repo)]).toEqual([1, before]);
  });
});
