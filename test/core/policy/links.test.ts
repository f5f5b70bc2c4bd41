import { expect, test } from "vitest";
import { FOLDER, followAllLinks, followLinks, type TreeEntry } from "../../../src/core/policy/links.ts";
import { problemsOf } from "../../../src/core/policy/read-layer.ts";

const PATH = ".claude/kotharo.toml";

/** A value that starts with `->` is a link. */
const repoOf =
  (files: Record<string, string>) =>
  (path: string): TreeEntry => {
    const text = files[path];
    if (text === undefined)
      return Object.keys(files).some((one) => one.startsWith(`${path}/`)) ? FOLDER : { kind: "absent" };
    if (text === "submodule") return { kind: "unusable", why: "submodule" };
    return text.startsWith("->") ? { kind: "link", target: text.slice(2) } : { kind: "text", text };
  };
const chain = (links: number) => ({
  [PATH]: "->../1",
  ...Object.fromEntries(Array.from({ length: links }, (_, at) => [at + 1, at + 1 < links ? `->${at + 2}` : "ok"])),
});

test.each([
  [{ [PATH]: "->../a.toml", "a.toml": "ok" }, "a.toml"],
  [{ ".claude": "->./tools/agents/", "tools/agents/kotharo.toml": "ok" }, "tools/agents/kotharo.toml"],
  [{ ".claude": "->x/y", "x/y/kotharo.toml": "->../a", "x/a": "ok", a: "wrong" }, "x/a"],
  [chain(5), "5"],
])("%j leads to %s", (files, target) => {
  const content = followLinks(PATH, repoOf(files));
  expect([content.kind === "text" && content.text, content.via?.at(-1)]).toEqual(["ok", target]);
});

test("a linked folder without the file still says where it would be", () => {
  expect(followLinks(PATH, repoOf({ ".claude": "->x", "x/a": "" }))).toEqual({
    kind: "absent",
    via: [".claude", "x", "x/kotharo.toml"],
  });
});

test.each([
  [{ [PATH]: "->kotharo.toml" }, "loop"],
  [chain(6), "over 5 links"],
  [{ [PATH]: `->${"../.claude/".repeat(50)}a`, ".claude/a": "" }, "40 folders"],
  [{ [PATH]: "->/settings.toml" }, "absolute"],
  [{ [PATH]: "->../../a" }, "leaves the repo"],
  [{ [PATH]: "->../.git/config", ".git/config": "" }, "leaves the repo"],
  [{ [PATH]: "->missing" }, "does not have"],
  [{ ".claude": "->missing" }, "does not have"],
  [{ [PATH]: "->.." }, "directory"],
  [{ ".claude": "->shared/claude", shared: "submodule" }, "submodule"],
])("%j is an error that names the cause: %s", (files, cause) => {
  expect(problemsOf({ layer: "repo", file: PATH, content: followLinks(PATH, repoOf(files)) })).toMatchObject([
    { severity: "error", message: expect.stringContaining(cause) },
  ]);
});

test.each([
  [{ [PATH]: "ok" }, 0],
  [{ [PATH]: "->../a/b/c", "a/b/c": "ok" }, 1],
])("%j takes %d further reads", async (files, expected) => {
  const entriesAt = (paths: string[]) => new Map(paths.map((path) => [path, repoOf(files)(path)]));
  let reads = 0;
  const read = async (paths: string[]) => {
    reads++;
    return entriesAt(paths);
  };
  const found = await followAllLinks([PATH], read, entriesAt([".claude", PATH]));
  expect([found.get(PATH), reads]).toMatchObject([{ text: "ok" }, expected]);
});
