import { expect, test } from "vitest";
import { packageChanges } from "../../../src/core/changes/dependencies.ts";
import { pathMatcher } from "../../../src/core/policy/match.ts";
import { policyOf } from "../policy/files.ts";

const isDependency = pathMatcher(policyOf().dependencyPaths);
const isMigration = pathMatcher(policyOf().migrationPaths);
const words = (text: string) => text.trim().split(/\s+/);
const changes = (path: string, before: string, after: string) =>
  packageChanges(path, { kind: "text", text: before }, { kind: "text", text: after });

test.each(
  words(`MODULE.bazel WORKSPACE bun.lock environment.yml deno.json deno.lock .devcontainer/devcontainer.json
    .devcontainer.json Dockerfile Dockerfile.dev api.Dockerfile Containerfile compose.yaml docker-compose.prod.yml
    global.json elm.json .gitmodules .github/workflows/ci.yml action.yml Chart.yaml values.yaml mix.exs mix.lock
    Project.toml Manifest.toml flake.lock main.tf main.tofu .terraform.lock.hcl .pre-commit-config.yaml pubspec.yaml
    rust-toolchain.toml build.sbt project/plugins.sbt Package.swift Package.resolved vcpkg.json`),
)("%s can declare dependencies", (path) => {
  expect([path, `apps/x/${path}`].map(isDependency)).toEqual([true, true]);
});

test.each(
  words(`src/migration/1700000000000-AddRefunds.ts sql/schema/001_a.sql db/000001_a.up.sql priv/repo/migrations/1_a.exs
    migration/src/m20260101_000001_a.rs conf/evolutions/default/1.sql sqitch.plan`),
)("%s is a migration", (path) => expect(isMigration(path)).toBe(true));

test.each(
  words(`src/workspace/index.ts dockerfile/parser.go docs/migration/guide.md sql/queries/a.sql composer.yml
    .github/dependabot.yml src/values.ts`),
)("%s is no false alarm", (path) => expect([isDependency(path), isMigration(path)]).toEqual([false, false]));

const WORKFLOW = ".github/workflows/ci.yml";
const job = (lines: string) => `on: push\njobs:\n  a:\n    ${lines}\n`;

test.each([
  ["Dockerfile", "FROM node:V AS build\nFROM build", "node"],
  ["api.Dockerfile", "\uFEFF  from --platform=linux/arm64 \\\r\n# why\r\n  host:5000/node:V\r\n", "host:5000/node"],
  ["Dockerfile.dev", "ARG TAG=V\nFROM node:$TAG", "ARG TAG"],
  [WORKFLOW, job("steps:\n      - uses: a/b@V # pinned"), "a/b"],
  [WORKFLOW, job('steps: [{ "uses": "a/b@V" }]'), "a/b"],
  [WORKFLOW, job("uses:\n      a/b/.github/workflows/c.yml@V"), "a/b/.github/workflows/c.yml"],
  [WORKFLOW, job("container: node:V"), "node"],
  [WORKFLOW, job("services: { db: { image: 'postgres:V' } }"), "postgres"],
  ["action.yml", "runs:\n  image: docker://alpine:V", "docker://alpine"],
  ["compose.yaml", "x-base: &base\n  image: redis:V\nservices:\n  a:\n    <<: *base", "redis"],
  ["deno.json", '{"imports": {"a": "V"}}', "a"],
  ["pubspec.yaml", "dependencies:\n  a: 'V'", "a"],
])("a new version in %s is named: %j", (path, text, name) => {
  expect(changes(path, text.replace("V", "1"), text.replace("V", "2"))).toEqual([{ name, from: "1", to: "2" }]);
});

test.each([
  ["Dockerfile", "ARG A=V\nFROM node:22\n# FROM node:V\nRUN echo V"],
  ["dockerfile.py", "from aV import b"],
  [
    WORKFLOW,
    job("steps:\n      - uses: ./localV\n      - uses: a/b@1\n        with: { image: 'V' }\n      - run: echo V"),
  ],
  ["compose.yaml", "services:\n  a:\n    image: redis\n    ports: [V]"],
  ["Chart.yaml", "version: V"],
  ["values.yaml", "replicas: V\nimage: { tag: 1 }"],
  ["main.tf", 'module "a" {\n  source = "a/b/c"\n  count = V\n}'],
  ["pubspec.yaml", "version: V"],
])("another edit of %s is no change", (path, text) => {
  expect(changes(path, text.replaceAll("V", "1"), text.replaceAll("V", "2"))).toEqual([]);
});

test.each([
  [WORKFLOW, "jobs: [V"],
  [WORKFLOW, `name: V\n${"# long\n".repeat(20_000)}`],
  ["main.tf", 'module "a" {\n  version = "V"\n}'],
  ["Chart.yaml", "dependencies: [{ name: a, version: V }]"],
  ["values.yaml", "web:\n  image: { tag: V }"],
])("%s counts as changed where no package can be named (%#)", (path, text) => {
  expect(changes(path, text.replace("V", "1"), text.replace("V", "2"))).toBe("unknown");
});
