import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { expect, test } from "vitest";

const ALLOWED = {
  "engine/down.ts": 'import { a } from "../core/a.ts";',
  "gates/merge/shared.ts": 'import { a } from "../shared/a.ts";',
  "gates/merge/deep/own.ts": 'import { a } from "../a.ts";',
};
const FORBIDDEN = {
  "core/up.ts": 'import { a } from "../engine/a.ts";',
  "core/type.ts": 'import type { A } from "../store/a.ts";',
  "core/lines.ts": 'import {\n  a,\n} from "../store/a.ts";',
  "core/export.ts": 'export * from "../store/a.ts";',
  "engine/dynamic.ts": 'await import("../web/a.tsx");',
  "store/sideways.ts": 'import { a } from "../github/a.ts";',
  "gates/merge/sideways.ts": 'import { a } from "../refs/a.ts";',
  "gates/shared/up.ts": 'import { a } from "../merge/a.ts";',
  "utils/no-layer.ts": "",
};

function check(files: Record<string, string>) {
  const cwd = mkdtempSync(join(tmpdir(), "kotharo-imports-"));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, "src", path)), { recursive: true });
    writeFileSync(join(cwd, "src", path), text);
  }
  const { status, stderr } = spawnSync(process.execPath, [resolve(".ci/check-imports.js")], {
    cwd,
    env: {},
    encoding: "utf8",
  });
  rmSync(cwd, { recursive: true });
  return { status, named: stderr.match(/(?<=^src\/)\S+/gm)?.sort() ?? [] };
}

test("imports may point down, or stay in their folder", () => {
  expect(check(ALLOWED)).toEqual({ status: 0, named: [] });
});

test("each import that points up or sideways is named, type imports too", () => {
  expect(check({ ...ALLOWED, ...FORBIDDEN })).toEqual({ status: 1, named: Object.keys(FORBIDDEN).sort() });
});
