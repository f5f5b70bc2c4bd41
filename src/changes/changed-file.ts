import { matchesAny } from "../policy/match.ts";
import type { Sourced } from "../policy/policy.ts";

export interface ChangedFile {
  path: string;
  previousPath?: string;
  status: "added" | "removed" | "renamed" | "modified";
}

/** The files that the globs name. A rename counts under both of its paths. */
export function touching<File extends ChangedFile>(files: File[], globs: Sourced<string>[]): File[] {
  return files.filter(
    ({ path, previousPath }) => matchesAny(globs, path) || (previousPath && matchesAny(globs, previousPath)),
  );
}
