import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { initBare } from "./git/bare.ts";
import { diff, diffByGit } from "./git/diff.ts";
import { editTree, type FileEdits } from "./git/trees.ts";

const dir = mkdtempSync(join(tmpdir(), "sandbox-diff-"));
afterAll(() => rmSync(dir, { recursive: true }));

test.each<FileEdits>([
  { "a.txt": "one line\n" },
  { "z.txt": "+a\n\n-b\n@@ c\n", "a/b.txt": "\n", "a.txt": "diff --git x\n", "a-b": "x\n", "é ü.md": "x\n" },
  { "copy.md": "Hello\n" },
  { "open.txt": "no line end", "empty.txt": "" },
  { "binary.dat": "\0\n", "crlf.txt": "a\r\n" },
  { link: { symlink: "README.md" } },
])("the diff of %j is the one that git makes", (edits) => {
  const objects = initBare(mkdtempSync(join(dir, "repo-")));
  const from = editTree(objects, undefined, { "README.md": "Hello\n" });
  const to = editTree(objects, from, edits);
  expect(diff(objects, from, to)).toHaveLength(Object.keys(edits).length);
  expect(diff(objects, from, to)).toEqual(diffByGit(objects, from, to));
});
