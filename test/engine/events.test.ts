import { expect, test } from "vitest";
import { mayTouch } from "../../src/engine/events/repos.ts";

const commit = (...modified: string[]) => ({ added: [], modified, removed: [] });

test.each([
  ["changes other files", { commits: [commit("src/a.ts", ".claude/agents/a.md", ".cla")] }, false],
  ["changes the file in an early commit", { commits: [commit(".claude/kotharo.toml"), commit("a")] }, true],
  ["removes the file", { commits: [{ ...commit(), removed: [".claude/kotharo.toml"] }] }, true],
  ["turns its folder into a link", { commits: [{ ...commit(), added: [".claude"] }] }, true],
  ["is forced", { commits: [commit("a")], forced: true }, true],
  ["lists no commit", { commits: [] }, true],
  ["lists no files", { commits: [{}] }, true],
  ["may list only some commits", { commits: Array(20).fill(commit("a")) }, true],
  ["may list only some files", { commits: [commit(...Array(300).fill("a"))] }, true],
])("a push that %s", (_, push, touches) => {
  expect(mayTouch(push as Parameters<typeof mayTouch>[0], [".claude/kotharo.toml"])).toBe(touches);
});
