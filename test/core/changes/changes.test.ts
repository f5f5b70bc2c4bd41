import { describe, expect, test } from "vitest";
import { touching } from "../../../src/core/changes/changed-file.ts";
import { packageChanges } from "../../../src/core/changes/dependencies.ts";
import { handoffLine } from "../../../src/core/changes/handoff-line.ts";
import { laneOf } from "../../../src/core/changes/lane.ts";
import { handoffPath, ticketKeyOf } from "../../../src/core/changes/ticket-key.ts";
import { pathMatcher } from "../../../src/core/policy/match.ts";
import { policyOf } from "../policy/files.ts";

const { migrationPaths, dependencyPaths } = policyOf();
const matchesAny = (globs, path: string) => pathMatcher(globs)(path);
const words = (text: string) => text.trim().split(/\s+/);

describe("paths", () => {
  test.each(
    words(`db/migrate/1_a.rb shop/migrations/0001_a.py alembic/versions/a.py prisma/migrations/1/migration.sql
      drizzle/0000_a.sql migrations/1_a.js src/main/resources/db/migration/V1__a.sql sql/V2_1__a.sql db/changelog/a.xml`),
  )("%s is a migration, at any depth", (path) => {
    expect([path, `.apps/x/${path}`].map((each) => matchesAny(migrationPaths, each))).toEqual([true, true]);
  });

  test.each(
    words(`package.json package-lock.json pnpm-lock.yaml yarn.lock requirements.txt requirements-dev.txt pyproject.toml
      poetry.lock uv.lock Pipfile go.mod go.sum Cargo.toml Cargo.lock Gemfile a.gemspec pom.xml build.gradle
      build.gradle.kts gradle/libs.versions.toml A.csproj packages.config Directory.Packages.props composer.json composer.lock`),
  )("%s declares dependencies, at any depth", (path) => {
    expect([path, `.apps/x/${path}`].map((each) => matchesAny(dependencyPaths, each))).toEqual([true, true]);
  });

  test.each(words("src/index.ts docs/migrations.md my-package.json tsconfig.json"))("%s is neither", (path) => {
    expect(matchesAny([...migrationPaths, ...dependencyPaths], path)).toBe(false);
  });

  test("a line break in a name hides nothing", () => {
    expect(matchesAny(migrationPaths, "a\nb/migrations/\n.sql")).toBe(true);
  });

  test.each(["db/sql", "db/sql/", "/db/sql/**", "./db/sql/*.sql"])("%s names a folder's files", (glob) => {
    expect(matchesAny(policyOf({ repo: `github.migration_paths = ["${glob}"]` }).migrationPaths, "db/sql/a.sql")).toBe(
      true,
    );
  });

  test("a rename counts on both sides", () => {
    const away = { path: "old/1.rb", previousPath: "db/migrate/1.rb", status: "renamed" } as const;
    expect(touching([away, { path: "a.rb", status: "added" }], migrationPaths)).toEqual([away]);
  });
});

describe("packages", () => {
  const changes = (path: string, before: string, after: string) =>
    packageChanges(path, { kind: "text", text: before }, { kind: "text", text: after });

  test("added, changed and removed ones are named", () => {
    const before = '{"dependencies": {"a": "1", "b": "1", "d": "1"}}';
    const after = '\uFEFF{"dependencies": {"d": "1", "a": "2"}, "devDependencies": {"c": "^3"}}';
    expect(changes("web/package.json", before, after)).toEqual([
      { name: "a", from: "1", to: "2" },
      { name: "b", from: "1" },
      { name: "c", to: "^3" },
    ]);
  });

  test.each([
    ["composer.json", '{"require": {"a/b": "1"}}', "a/b", "1"],
    ["Cargo.toml", "[target.'cfg(unix)'.dependencies]\nlibc = { version = '1' }", "libc", '{"version":"1"}'],
    ["pyproject.toml", '[project]\ndependencies = ["requests >=2"]', "requests", ">=2"],
    ["pyproject.toml", '[tool.poetry.group.dev.dependencies]\nruff = "1"', "ruff", "1"],
    ["Pipfile", '[packages]\nflask = "*"', "flask", "*"],
  ])("a new %s names its packages", (path, text, name, to) => {
    expect(packageChanges(path, { kind: "absent" }, { kind: "text", text })).toEqual([{ name, to }]);
  });

  test("an edit outside the dependency fields is no change", () => {
    expect(changes("package.json", '{"version": "1"}', '{"version": "2", "dependencies": {}}')).toEqual([]);
  });

  test.each([
    ["package.json", "{}", '{"overrides": {"a": "2"}}'],
    ["package.json", "{}", "{"],
    ["package.json", "{}", "[]"],
    ["pyproject.toml", "", '[tool.uv.sources]\na = { git = "x" }'],
    ["go.mod", "", "require a v1"],
  ])("%s from %j to %j counts, unnamed", (path, before, after) => {
    expect(changes(path, before, after)).toBe("unknown");
  });
});

test.each([
  [{ branch: "feature/PAY-142-refunds" }, "PAY-142"],
  [{ branch: "ana/pay-142-refunds" }, "PAY-142"],
  [{ branch: "issue-7", title: "[OPS-9] Rotate" }, "OPS-9"],
  [{ branch: "patch-1", title: "Use UTF-8 and SHA-256", pull: 4 }, "pr-4"],
  [{ branch: "attempt-2", pull: 4 }, "pr-4"],
  [{ branch: "renovate/react-19.x" }, "unticketed"],
  [{ branch: "dependabot/github_actions/actions/checkout-4" }, "unticketed"],
  [{ branch: "dependabot/npm/lodash-4.17.21" }, "unticketed"],
])("the ticket key of %j is %s", (work, key) => {
  expect(ticketKeyOf(work)).toBe(key);
});

test.each(["..", "../../x", "a/b", "a\\b", "", ".git", "A-1\n"])("the key %j cannot leave docs/work", (key) => {
  expect(handoffPath(key)).toBe("docs/work/unticketed/handoff.md");
});

test.each([
  [["Lane: Fix"], "feature/a", "fix"],
  [["lane:fix", "lane:feature"], "a", "feature"],
  [[], "hotfix/PAY-1", "fix"],
  [[], "PAY-1-a", "ticket"],
  [["lane:other"], "fixtures", "feature"],
])("labels %j on branch %s are the %s lane", (labels, branch, lane) => {
  expect(laneOf({ labels, branch, title: "" })).toBe(lane);
});

test("a handoff line is one dated line, whatever the detail holds", () => {
  expect(handoffLine(0, "push", "a\n- @all")).toBe("- 1970-01-01T00:00:00Z push ran unasked: `a - @all`");
});
