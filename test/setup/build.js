import { execFileSync } from "node:child_process";

/** Scenarios run the built app, so it is built once, before any test file starts. */
export default function build() {
  const script = 'import { buildIfStale } from "./test/sandbox/app/build.ts"; buildIfStale();';
  execFileSync(process.execPath, ["--import=tsx", "--input-type=module", "--eval", script], { stdio: "inherit" });
}
