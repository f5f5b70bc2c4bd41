import type { Ask } from "../core/agent-api.ts";
import { short } from "../core/text.ts";
import { commitOf, git, type Project, trackingRef } from "./git.ts";

/** Brings this clone up to date with what the app did on GitHub. Returns a line for each branch that is not as asked. */
export function updateTrackingRefs(project: Project, ask: Ask): string[] {
  switch (ask.kind) {
    case "force-push":
      return updateBranches(project, ask.branches);
    case "delete-branch":
      return updateBranches(
        project,
        ask.names.map((name) => ({ name })),
      );
    case "move-tag":
      if ((commitOf(project, `refs/tags/${ask.name}`) ?? ask.to) !== ask.to)
        git(project.root, ["fetch", "--no-tags", "origin", `+refs/tags/${ask.name}:refs/tags/${ask.name}`]);
      return [];
    default:
      return [];
  }
}

// Not a fetch: that would also take in a later push by someone else, which the next force-push would then overwrite unseen.
function updateBranches({ root }: Project, branches: { name: string; to?: string }[]): string[] {
  const listing = git(root, ["ls-remote", "origin", ...branches.map(({ name }) => `refs/heads/${name}`)]) ?? "";
  const tips = new Map([...listing.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm)].map(([, sha, name]) => [name, sha]));
  return branches.flatMap(({ name, to }) => {
    const tip = tips.get(name);
    if (tip !== to) return [`On GitHub, ${name} is now ${tip ? `at ${short(tip)}` : "gone"}. Run git fetch, and look.`];
    git(root, ["update-ref", "-m", "kotharo ask", ...(to ? [trackingRef(name), to] : ["-d", trackingRef(name)])]);
    return [];
  });
}
