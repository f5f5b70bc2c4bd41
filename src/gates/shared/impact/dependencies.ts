import { setImmediate } from "node:timers/promises";
import { type ChangedFile, touching } from "../../../core/changes/changed-file.ts";
import { isReadableManifest, type PackageChange, packageChanges } from "../../../core/changes/dependencies.ts";
import { referenceFormatOf } from "../../../core/changes/references.ts";
import { groupBy } from "../../../core/lists.ts";
import { bullets, code, list } from "../../../core/text.ts";
import type { GateContext } from "../../../engine/gate.ts";
import { reviewDependencies } from "../../../github/compare.ts";
import { readFiles } from "../../../github/files.ts";
import type { CommitDiff, ImpactPart } from "./change.ts";

/** Any further manifest counts as a change without being read. */
const MOST_MANIFESTS = 50;
const FAILURES_BEFORE_DOING_WITHOUT = 2;
const NAMED_ON_THE_ITEM = 3;
const ITEM = { id: "install-dependency", action: "install-dependency", kind: "plain" } as const;

export async function findDependencies(
  context: GateContext,
  { from, head, files }: CommitDiff,
): Promise<ImpactPart | undefined> {
  if (!files || !from) return { item: { ...ITEM, text: "Install any dependencies that it changes" }, sections: [] };
  const { dependencyPaths } = context.policy;
  const matched = new Set(touching(files, dependencyPaths));
  const touched = files.filter((file) => file.isSubmodule || matched.has(file));
  // Where a settings file names a Dockerfile or the like, any change to it counts.
  const configured = dependencyPaths.filter(({ origin }) => origin.layer !== "default");
  const listed = new Set(touching(touched, configured));
  const readable = touched.filter((file) => !(listed.has(file) && referenceFormatOf(file.path)));
  const declared = await readManifests(context, from, head, readable);
  const changed = touched.filter(({ path }) => declared.get(path)?.length !== 0);
  if (changed.length === 0) return undefined;

  // Dependency review knows lockfiles too, but not every format, so it only adds to what the manifests say.
  const reviewed =
    (context.failures < FAILURES_BEFORE_DOING_WITHOUT &&
      (await reviewDependencies(context.api, context.repo, from, head))) ||
    [];
  const perFile = changed.map(({ path }) => {
    const all = [...(declared.get(path) ?? []), ...reviewed.filter(({ file }) => file === path)];
    return { path, packages: firstOfEachName(all) };
  });
  // Name direct dependencies before the transitive ones from a lockfile.
  const named = firstOfEachName([...declared.values(), ...perFile.map(({ packages }) => packages)].flat());
  const parts = [
    ...named.map(packageText),
    ...perFile.filter(({ packages }) => packages.length === 0).map(({ path }) => code(path)),
  ];
  const lines = perFile.map(
    ({ path, packages }) => `${code(path)}${packages.length > 0 ? `: ${list(packages.map(packageText), 30)}` : ""}`,
  );
  return {
    item: { ...ITEM, text: `Install dependencies: ${list(parts, NAMED_ON_THE_ITEM)}` },
    sections: [{ title: "Dependencies", body: bullets(lines, 30) }],
  };
}

/** The packages that each manifest changes, for those that can be read on both sides. */
async function readManifests(
  { api, repo }: GateContext,
  from: string,
  head: string,
  files: ChangedFile[],
): Promise<Map<string, PackageChange[]>> {
  // A manifest that was moved is read as a new one: it now installs its packages somewhere else.
  const paths = files
    .filter(({ path }) => isReadableManifest(path))
    .map(({ path }) => path)
    .slice(0, MOST_MANIFESTS);
  const [before, after] = await Promise.all([readFiles(api, repo, from, paths), readFiles(api, repo, head, paths)]);
  const declared = new Map<string, PackageChange[]>();
  for (const path of paths) {
    // Other repos get their turn between two long files.
    await setImmediate();
    const [old, now] = [before.get(path), after.get(path)];
    const changes = old && now ? packageChanges(path, old, now) : "unknown";
    if (changes !== "unknown") declared.set(path, changes);
  }
  return declared;
}

function firstOfEachName(changes: PackageChange[]): PackageChange[] {
  return [...groupBy(changes, ({ name }) => name).values()].map(([first]) => first);
}

function packageText({ name, from, to }: PackageChange): string {
  const version = (text: string): string => code(text, 80);
  const how =
    to === undefined ? "(removed)" : from === undefined ? `${version(to)} (new)` : `${version(from)} → ${version(to)}`;
  return `${code(name, 100)} ${how}`;
}
