import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Builds the app, which scenarios run, and gives the tests a temporary folder that is removed after them. */
export default function setUp() {
  const script = 'import { buildIfStale } from "./test/sandbox/app/build.ts"; buildIfStale();';
  execFileSync(process.execPath, ["--import=tsx", "--input-type=module", "--eval", script], { stdio: "inherit" });
  const folder = mkdtempSync(join(tmpdir(), "kotharo-tests-"));
  process.env.TMPDIR = folder;
  return () => rmSync(folder, { recursive: true, force: true });
}
