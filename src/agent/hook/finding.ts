import type { Action } from "../../core/policy/actions.ts";

/** A `git push` as it was typed. Which refs it changes is worked out later, in the repo. */
export interface GitPush {
  kind: "push";
  remote?: string;
  refspecs: string[];
  force: boolean;
  deletes: boolean;
  /** What a flag such as `--all` sends besides the refspecs. */
  sends?: "branches" | "tags" | "mirror";
  /** The branch that an earlier part of the command switches to. */
  branch?: string;
  /** The tags that earlier parts make or delete. */
  tags: string[];
}

/** A change to one ref on GitHub. `to` is a commit, or a name for one. */
export interface RemoteRefChange {
  kind: "ref";
  change: "push" | "force-push" | "delete-branch" | "delete-tag" | "move-tag";
  name: string;
  to?: string;
}

/** What a row of the command table (see table/) finds in a command or tool call. */
export type Found = (
  | GitPush
  | RemoteRefChange
  /** `pull` is a number, a URL or a branch. Without it, the current branch's pull request is meant. */
  | { kind: "merge"; pull?: string }
  | { kind: "action"; action: Action }
  | { kind: "deploy"; environment?: string }
  | { kind: "human-only"; what: string }
  | { kind: "doubt"; why: string }
) & {
  /** `owner/name`, where the call names a repo. */
  repo?: string;
};

/** `text` is the one command of the call that holds the finding. */
export type Finding = Found & { cwd: string; text: string };

export function action(name: Action): Found[] {
  return [{ kind: "action", action: name }];
}

export function refChange(change: RemoteRefChange["change"], name: string, to?: string): RemoteRefChange {
  return { kind: "ref", change, name, to };
}

export function humanOnly(what: string): Found[] {
  return [{ kind: "human-only", what }];
}

/** Whether a word holds something that only the running shell can fill in. */
export function isUnknown(word: string): boolean {
  return /[$`*]|\{\}/.test(word);
}
