import { commitOf, currentBranch, git, type Project, trackingRef } from "../git.ts";
import { type GitPush, isUnknown, type RemoteRefChange, refChange } from "./finding.ts";

const ANY_FAILURE = /(?:)/;
const VERSION = /^v?\d+(\.\d+)+/;

/** As far as this clone knows. */
export function isOnOrigin(project: Project, branch: string): boolean {
  return project.isRepo && commitOf(project, trackingRef(branch)) !== undefined;
}

export function defaultBranchOf({ root }: Project): string {
  const target = git(root, ["symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"], ANY_FAILURE);
  return target?.trim().replace("refs/remotes/origin/", "") ?? "";
}

/** The refs that a `git push` changes. A new tag, or a ref that no rule protects, is a plain push of no branch. */
export function refChangesOf(push: GitPush, project: Project): RemoteRefChange[] {
  const plain = refChange("push", "");
  if (push.sends === "mirror") return [refChange("force-push", "*"), refChange("delete-branch", "*")];
  const all = push.sends && (push.force ? refChange(push.sends === "tags" ? "move-tag" : "force-push", "*") : plain);

  // `tag v1` is short for `refs/tags/v1`.
  const typed = push.refspecs.flatMap((word, at) =>
    word === "tag" ? [] : push.refspecs[at - 1] === "tag" ? `refs/tags/${word}` : word,
  );
  const changes = (typed.length > 0 || all ? typed : ["HEAD"]).map((refspec) => {
    const [source = "", destination = source] = refspec.replace(/^\+/, "").split(":");
    const isCurrent = destination === "HEAD" || destination === "@";
    const ref = isCurrent ? push.branch || currentBranch(project) || "$BRANCH" : destination;
    const name = ref.replace(/^(refs\/)?(heads|tags)\//, "");
    if (name.startsWith("refs/")) return plain;
    const isTag = !isCurrent && (push.tags.includes(ref) || namesTag(ref, project));
    if (push.deletes || source === "") return refChange(isTag ? "delete-tag" : "delete-branch", name);
    if (push.force || refspec.startsWith("+"))
      return refChange(isTag ? "move-tag" : "force-push", name, isTag ? tagTarget(source, push, project) : source);
    return isTag ? plain : refChange("push", name, source);
  });
  return all ? [all, ...changes] : changes;
}

/** The commit to push as a tag. Undefined if an earlier part of the command moves that tag. */
function tagTarget(source: string, { tags }: GitPush, project: Project): string | undefined {
  return tags.includes(source) || !project.isRepo ? undefined : commitOf(project, source);
}

function namesTag(ref: string, { root }: Project): boolean {
  if (/^(refs\/)?(heads|tags)\//.test(ref) || isUnknown(ref)) return /^(refs\/)?tags\//.test(ref);
  const candidates = [`refs/heads/${ref}`, trackingRef(ref), `refs/tags/${ref}`];
  const found = git(root, ["for-each-ref", "--format=%(refname)", ...candidates], ANY_FAILURE)?.split("\n");
  const first = candidates.find((candidate) => found?.includes(candidate));
  // A tag is often deleted here first, which leaves only its name to go by.
  return first ? first.startsWith("refs/tags/") : VERSION.test(ref);
}
