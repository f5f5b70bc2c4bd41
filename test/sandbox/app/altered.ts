import {
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ROOT } from "./build.ts";

export interface Edit {
  /** Text that the built app has just once, in any file. */
  right: string;
  wrong: string;
}

/** Hands `use` the command that starts a temporary copy of the built app with these edits. */
export async function withAlteredApp<T>(edits: Edit[], use: (appCommand: string) => Promise<T>): Promise<T> {
  const dir = mkdtempSync(join(tmpdir(), "kotharo-altered-"));
  try {
    for (const name of ["dist", "package.json", "app.yml"])
      cpSync(join(ROOT, name), join(dir, name), { recursive: true });
    symlinkSync(join(ROOT, "node_modules"), join(dir, "node_modules"));
    for (const edit of edits) apply(dir, edit);
    return await use(`exec "${process.execPath}" "${join(dir, "dist/cli/main.js")}" serve`);
  } finally {
    rmSync(dir, { recursive: true });
  }
}

function apply(dir: string, { right, wrong }: Edit): void {
  const places = readdirSync(join(dir, "dist"), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".js") && hasSource(name))
    .map((name) => join(dir, "dist", name))
    .map((path) => ({ path, parts: readFileSync(path, "utf8").split(right) }))
    .filter(({ parts }) => parts.length > 1);
  if (places.length !== 1 || places[0].parts.length !== 2)
    throw new Error(`The built app no longer has "${right}" once. Update the edit that names it.`);
  writeFileSync(places[0].path, places[0].parts.join(wrong));
}

/** A build leaves behind the files of source that has moved. */
function hasSource(built: string): boolean {
  return [".ts", ".tsx"].some((ending) => existsSync(join(ROOT, "src", built.replace(/\.js$/, ending))));
}
