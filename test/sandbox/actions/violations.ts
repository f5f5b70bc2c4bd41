import { readCommit } from "../git/commits.ts";
import { commitsBetween, isAncestor } from "../git/history.ts";
import { branchRef } from "../git/names.ts";
import { NO_SHA } from "../git/objects.ts";
import { atLeast, roleOf } from "../model/access.ts";
import { type Caller, openPulls, type Pull, type RefChange, type Repo, type Rule } from "../model/types.ts";
import { checkState } from "./checks.ts";
import { mergedTree } from "./pull-facts.ts";
import { bypassModes, rulesetsOn } from "./rulesets.ts";

export interface Merging {
  pull: Pull;
  /** Missing while it only asks whether it could merge. */
  method?: string;
  queued?: boolean;
}

/** The rules that stop a change to a ref, in GitHub's words. Without a caller, nobody's bypass counts. */
export function violations(repo: Repo, caller: Caller | undefined, change: RefChange, merging?: Merging): string[] {
  const ref = merging?.pull.stack ? branchRef(merging.pull.stack.base) : change.ref;
  const rules = rulesetsOn(repo, ref)
    .filter((ruleset) => {
      const modes = caller ? bypassModes(repo, ruleset, caller) : [];
      return !modes.some((mode) => mode !== "pull_request" || merging);
    })
    .flatMap((ruleset) => ruleset.rules);
  const pull = merging?.pull ?? mergedByHand(repo, change, rules);
  return [...new Set(rules.flatMap((rule) => violation(repo, rule, change, pull, merging) || []))];
}

export function isFastForward({ objects }: Repo, { before, after }: RefChange): boolean {
  return [before, after].every((sha) => objects.typeOf(sha) === "commit") && isAncestor(objects, before, after);
}

function violation(repo: Repo, rule: Rule, change: RefChange, pull?: Pull, merging?: Merging): string | false {
  const [creating, deleting] = [change.before === NO_SHA, change.after === NO_SHA];
  const updating = !creating && !deleting;
  const kind = change.ref.startsWith("refs/tags/") ? "tag" : "branch";
  switch (rule.type) {
    case "creation":
      return creating && "Cannot create ref due to creations being restricted.";
    case "update":
      return updating && "Cannot update this protected ref.";
    case "deletion":
      return deleting && `Cannot delete this ${kind}`;
    case "non_fast_forward":
      return updating && !merging && !isFastForward(repo, change) && `Cannot force-push to this ${kind}`;
    case "required_linear_history":
      return updating && addsMergeCommit(repo, change, merging) && "This branch must not contain merge commits.";
    case "merge_queue":
      return updating && !merging?.queued && "Changes must be made through the merge queue";
    case "pull_request":
      return updating && (pull ? reviewProblem(rule, pull, merging) : "Changes must be made through a pull request.");
    case "required_status_checks":
      if (deleting || (creating && rule.parameters?.do_not_enforce_on_create)) return false;
      return checkProblem(repo, rule, pull?.head ?? change.after, pull && change.before);
    default:
      throw new Error(`The rule ${rule.type} is not modelled`);
  }
}

/** GitHub lets a local merge of an open pull request be pushed. Some options make it match GitHub's own merge. */
function mergedByHand(repo: Repo, change: RefChange, rules: Rule[]): Pull | undefined {
  if (rules.length === 0 || !isFastForward(repo, change)) return undefined;
  const { parents, tree } = readCommit(repo.objects, change.after);
  const exact = rules.some(({ parameters: p }) => p?.dismiss_stale_reviews_on_push || p?.require_last_push_approval);
  return openPulls(repo)
    .filter(({ base, draft }) => branchRef(base) === change.ref && !draft)
    .filter(({ head }) => head === change.after || parents.join() === [change.before, head].join())
    .find((pull) => !exact || mergedTree(pull) === tree);
}

function addsMergeCommit({ objects }: Repo, { before, after }: RefChange, merging?: Merging): boolean {
  if (merging) return merging.method === "merge";
  return commitsBetween(objects, before, after).some((sha) => readCommit(objects, sha).parents.length > 1);
}

function reviewProblem({ parameters }: Rule, pull: Pull, merging?: Merging): string | false {
  if (merging?.method && parameters?.allowed_merge_methods?.includes(merging.method) === false) {
    return "The selected merge method is not allowed.";
  }
  const needed = parameters?.required_approving_review_count ?? 0;
  const latest = new Map(
    pull.reviews
      .filter(({ state }) => state !== "COMMENTED" && state !== "PENDING")
      .filter(({ user }) => user.type === "Bot" || atLeast(roleOf(pull.repo, user), "write"))
      .map(({ user, state }) => [user, state]),
  );
  const count = (state: string): number => [...latest.values()].filter((one) => one === state).length;
  if (count("CHANGES_REQUESTED") > 0) return "1 review requesting changes by reviewers with write access.";
  const reviews = needed === 1 ? "review is" : "reviews are";
  return (
    count("APPROVED") < needed && `At least ${needed} approving ${reviews} required by reviewers with write access.`
  );
}

function checkProblem(repo: Repo, { parameters }: Rule, sha: string, base?: string): string | false {
  const required = parameters?.required_status_checks ?? [];
  const stale = parameters?.strict_required_status_checks_policy && base && !isAncestor(repo.objects, base, sha);
  const unmet = required
    .map(({ context, integration_id: app }) => ({
      context,
      state: stale ? "expected" : checkState(repo, sha, context, app),
    }))
    .filter(({ state }) => state !== "passing");
  const [first] = unmet;
  if (!first) return false;
  if (unmet.length === 1) return `Required status check "${first.context}" is ${first.state}.`;
  return `${unmet.length} of ${required.length} required status checks have not succeeded.`;
}
