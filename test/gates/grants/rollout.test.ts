import { expect, test } from "vitest";
import { matchesGlob } from "../../../src/core/policy/glob.ts";
import { resolvePolicy } from "../../../src/core/policy/resolve.ts";
import { parseGrant } from "../../../src/gates/grants/parse.ts";
import { globFor, pathGlobsFor, repoGlobsFor } from "../../../src/gates/grants/rollout/globs.ts";
import { planGrants } from "../../../src/gates/grants/rollout/propose.ts";
import { proposalWords } from "../../../src/gates/grants/rollout/text.ts";

const numbered = (prefix: string, length: number) => Array.from({ length }, (_, n) => `${prefix}${n}`);

/** Each line is `[repo:]actor kind name [paths…]`. Gives the proposals' words, then the reasons for what is left. */
function plan(lines: string[], { toml = "", hasProfile = true, inForce = [], barredKinds = [] } = {}): string[] {
  const policy = resolvePolicy([{ layer: "repo", file: "kotharo.toml", content: { kind: "text", text: toml } }]);
  const places = new Map();
  const logins: string[] = [];
  const placeOf = (name: string) => {
    const repo = { id: places.size, owner: "acme", name, defaultBranch: "main" };
    if (!places.has(name))
      places.set(name, { repo, policy, settingsPaths: [".claude/kotharo.toml"], inForce, barredKinds });
    return places.get(name);
  };
  const seen = lines.map((line) => {
    const [who, kind, name, ...paths] = line.split(" ");
    const [login, repo = "shop"] = who.split(":").reverse();
    if (!logins.includes(login)) logins.push(login);
    const by = { id: logins.indexOf(login) + 1, login, bot: login.endsWith("[bot]") };
    const files = paths.length > 0 ? paths : undefined;
    return { kind, name, by, paths: files, isUnattended: by.bot, count: 1, where: placeOf(repo) };
  });
  const names = { observed: [...places.keys()], enforced: [] };
  const profile = hasProfile ? placeOf(".github") : undefined;
  const { proposals, granted, left } = planGrants({ config: { profileRepo: ".github" }, seen, names, profile });
  expect([...proposals.flatMap((one) => one.seen), ...granted, ...[...left.values()].flat()]).toHaveLength(seen.length);
  for (const { terms } of proposals) {
    const { globs, repos, paths, durationMs } = terms;
    expect(parseGrant(proposalWords(terms))).toMatchObject({ globs, repos, paths, durationMs });
  }
  return [...proposals.map(({ terms }) => proposalWords(terms)), ...left.keys()];
}

const twice = (line: string) => [line, line];

test.each([
  [
    ["renovate[bot] force-push renovate/a", "renovate[bot] delete-branch renovate/b"],
    ["rewrite renovate/** to renovate[bot] until ended"],
  ],
  [
    ["rp[bot] force-push release-please--main--a", "rp[bot] force-push release-please--main--b"],
    ["rewrite release-please--main--* to rp[bot] until ended"],
  ],
  [twice("github-actions[bot] force-push gh-pages"), ["rewrite gh-pages to github-actions[bot] until ended"]],
  [twice("ana force-push ana/stack/one"), ["rewrite ana/stack/** to ana for 90d"]],
  [
    ["ana force-push a", "bo delete-branch b", "bo force-push odd/one"],
    ["rewrite * for 90d", "rare"],
  ],
  [numbered("ana force-push f", 21).flatMap((line) => twice(`${line}/x`)), ["rewrite ** to ana for 90d"]],
  [
    [...twice("ana move-tag v1"), "ana move-tag v1.2.0"],
    ["move-tag v1 to ana for 90d", "rare"],
  ],
  [twice("ana move-tag to"), ["move-tag `to` to ana for 90d"]],
  [twice("ana move-tag {a,b}"), ["move-tag ?a?b? to ana for 90d"]],
  [["ana deploy preview-12", "bo deploy preview-15"], ["deploy preview-* until ended"]],
  [
    ["rel[bot] push main package.json", "rel[bot] push main CHANGELOG.md"],
    ["push main to rel[bot] until ended paths CHANGELOG.md package.json"],
  ],
  [twice("dep[bot] merge main go.mod"), ["merge main to dep[bot] until ended paths go.mod"]],
  [twice("github-actions[bot] push main CHANGELOG.md"), ["actions"]],
  [twice("github-actions[bot] merge main CHANGELOG.md"), ["actions"]],
  [twice("claude[bot] push main a.ts"), ["forbidden"]],
  [twice("rel[bot] push main .claude/Kotharo.toml"), ["settings"]],
  [twice("rel[bot] push main db/migrations/1.sql"), ["settings"]],
  [twice("rel[bot] push main"), ["wide"]],
  [twice("ana push main"), ["direct-push"]],
  [twice("ana merge main"), ["merge"]],
  [[...twice("ana force-push main"), ...twice("ana delete-branch release/1")], ["long-lived"]],
  [twice("ana delete-tag v1"), ["delete-tag"]],
  [[...twice("ana deploy prod-eu"), ...twice("ana deploy staging")], ["production"]],
  [twice("ana deploy live"), ["unlisted"]],
])("%j", (lines, expected) => {
  expect(plan(lines)).toEqual(expected);
});

test("the settings and the grants in force narrow what is proposed", () => {
  const lines = twice("bot[bot] move-tag v1");
  expect(plan(lines, { toml: "[github.grants]\nmax_days = 7" })).toEqual(["move-tag v1 to bot[bot] for 7d"]);
  expect(plan(lines, { toml: '[github.grants]\nforbid = ["move-tag"]' })).toEqual(["forbidden"]);
  expect(plan(lines, { inForce: [{ kind: "move-tag", globs: ["v*"], to: { type: "anyone" } }] })).toEqual([]);
});

test("a routine in 300 repos is one grant, unless it could not be in force there", () => {
  const lines = numbered("svc-", 300).map((repo) => `${repo}:bot[bot] move-tag v1`);
  expect(plan(lines)).toEqual(["move-tag v1 to bot[bot] until ended in svc-*"]);
  expect(plan(lines.slice(0, 3), { hasProfile: false })).toHaveLength(3);
  expect(plan(lines.slice(0, 3), { barredKinds: ["move-tag"] })).toHaveLength(3);
});

test.each([
  [
    ["a/package.json", "b/package.json", "package.json", "x.md"],
    ["**/package.json", "x.md"],
  ],
  [
    [".changeset/a.md", ".changeset/b.md", ".changeset/c.md", "a b.md"],
    [".changeset/**", "a?b.md"],
  ],
  [numbered("docs/", 30).map((folder, n) => `${folder}/${n}.md`), ["docs/**"]],
  [numbered("file", 21), undefined],
])("paths: %j", (paths, globs) => {
  expect(pathGlobsFor(paths)).toEqual(globs);
});

test.each([
  ["a few are named", ["b", "a", "c"], [], [], [["a", "b", "c"]]],
  ["most of an org", numbered("r", 21), ["other"], ["pilot"], [["*", "!pilot"]]],
  ["most of a prefix", [...numbered("svc-", 5), "web"], numbered("x", 9), ["svc-pay"], [["svc-*", "!svc-pay", "web"]]],
  ["a small part of a prefix", numbered("s-", 5), numbered("s-x", 6), [], [numbered("s-", 5)]],
  ["too many to leave out", numbered("s-", 5), [], numbered("s-e", 20), [numbered("s-", 5)]],
])("repos: %s", (_, wanted, others, enforced, clauses) => {
  expect(repoGlobsFor(wanted, [...wanted, ...others], enforced)).toEqual(clauses);
});

test("a glob for numbered pull request environments takes in no other name that starts with pr", () => {
  const glob = globFor("deploy", ["pr12", "pr13"], false);
  expect(["pr7", "pr-7", "prd", "preprod"].filter((name) => matchesGlob(glob, name))).toEqual(["pr7", "pr-7"]);
});
