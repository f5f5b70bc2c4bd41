import { peel } from "../git/commits.ts";
import { ancestry, commitsBetween } from "../git/history.ts";
import { refsUnder, shortName } from "../git/names.ts";
import { NO_SHA } from "../git/objects.ts";
import type { Hub } from "../model/hub.ts";
import type { Account, RefChange, Repo } from "../model/types.ts";
import { emailOf } from "../shapes/accounts.ts";
import { pushCommitShape } from "../shapes/commits.ts";
import { webUrl } from "../shapes/common.ts";
import { requestSuite } from "./checks.ts";
import { isFastForward } from "./violations.ts";

const MOST_COMMITS = 2048;

export function announceRef(hub: Hub, repo: Repo, sender: Account, change: RefChange): void {
  const { ref, before, after } = change;
  const [created, deleted] = [before === NO_SHA, after === NO_SHA];
  const isBranch = ref.startsWith("refs/heads/");
  const head = deleted ? undefined : peel(repo.objects, after);
  const commits = isBranch && !deleted ? newCommits(repo, change) : [];
  hub.emit("push", repo, sender, {
    ...change,
    created,
    deleted,
    forced: !created && !deleted && !isFastForward(repo, change),
    base_ref: null,
    compare: `${webUrl(hub, repo)}/compare/${before.slice(0, 12)}...${after.slice(0, 12)}`,
    pusher: { name: sender.login, email: emailOf(sender) },
    commits: commits.slice(-MOST_COMMITS).map((sha) => pushCommitShape(hub, repo, sha)),
    head_commit: head && repo.objects.typeOf(head) === "commit" ? pushCommitShape(hub, repo, head) : null,
  });
  const named = { ref: shortName(ref), ref_type: isBranch ? "branch" : "tag", pusher_type: "user" };
  const about = { master_branch: repo.defaultBranch, description: repo.description };
  if (created) hub.emit("create", repo, sender, { ...named, ...about });
  if (deleted) hub.emit("delete", repo, sender, named);
  if (isBranch && !deleted) requestSuite(hub, repo, sender, after, shortName(ref));
}

function newCommits(repo: Repo, { ref, before, after }: RefChange): string[] {
  if (before !== NO_SHA) return commitsBetween(repo.objects, before, after);
  const others = refsUnder(repo, "refs/heads/").flatMap(([other, sha]) => (other === ref ? [] : [sha]));
  const known = ancestry(repo.objects, ...others);
  return [...ancestry(repo.objects, after)].filter((sha) => !known.has(sha));
}
