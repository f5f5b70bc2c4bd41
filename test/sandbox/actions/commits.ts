import { type Signature, writeCommit } from "../git/commits.ts";
import { mergeBase } from "../git/history.ts";
import { mergeTrees } from "../git/merge.ts";
import { editTree, type FileEdits } from "../git/trees.ts";
import type { Hub } from "../model/hub.ts";
import type { Account, Repo } from "../model/types.ts";
import { emailOf } from "../shapes/accounts.ts";

export function signatureOf(hub: Hub, account: Account, date = hub.timestamp()): Signature {
  return { name: account.login, email: emailOf(account), date };
}

export function commitTree(
  hub: Hub,
  repo: Repo,
  by: Account,
  tree: string,
  parents: string[],
  message: string,
): string {
  const author = signatureOf(hub, by);
  return writeCommit(repo.objects, { tree, parents, author, committer: author, message });
}

export function commitFiles(
  hub: Hub,
  repo: Repo,
  by: Account,
  on: string | undefined,
  files: FileEdits,
  message: string,
) {
  return commitTree(hub, repo, by, editTree(repo.objects, on, files), on ? [on] : [], message);
}

/** Undefined on a conflict. */
export function commitMerge(hub: Hub, repo: Repo, by: Account, ours: string, theirs: string, message: string) {
  const tree = mergeTrees(repo.objects, mergeBase(repo.objects, ours, theirs), ours, theirs);
  return tree && commitTree(hub, repo, by, tree, [ours, theirs], message);
}
