import { digestOf } from "../../core/digest.ts";
import type { GateContext, ThreadContext } from "../../engine/gate.ts";
import { inputsOf } from "../../engine/inputs.ts";
import { type Comparison, compare } from "../../github/compare.ts";
import { statusOf } from "../../github/errors.ts";
import { listNewCommits, type NewCommits } from "../../github/new-commits.ts";
import type { Pull } from "../../github/pull.ts";
import { readRef } from "../../github/refs.ts";
import { filesOf, impactOf } from "../shared/impact/impact.ts";
import { traceCopiedChange } from "../shared/inherited/copies.ts";
import { addPullCommits } from "../shared/inherited/pull-commits.ts";
import type { MergeFacts } from "../shared/merge-requests.ts";
import { PullInput } from "./inputs.ts";

/** GitHub lists no more than this of a pull request, so a reviewer has not seen the rest. */
const MOST_FILES = 3000;
const MOST_COMMITS = 250;
const FAILURES_BEFORE_GIVING_UP = 2;

type Measured = Required<Pick<MergeFacts, "compared" | "impact">>;

/** What a pull request changes. The stored result is reused while its head and its base stay at the same commits. */
export async function measure(context: ThreadContext, pull: Pull, base: string, facts: MergeFacts): Promise<Measured> {
  const { head } = pull;
  const baseSha =
    (base === pull.base ? pull.baseSha : await readRef(context.api, context.repo, `refs/heads/${base}`)) ?? "";
  const huge = pull.changedFiles > MOST_FILES || pull.commits > MOST_COMMITS;
  let comparing: Promise<Comparison | undefined> | undefined;
  const comparison = (): Promise<Comparison | undefined> => {
    comparing ??= compareCommits(context, baseSha, head).catch((error: unknown) => {
      // GitHub gives up on a diff that takes too long. That must not leave a huge pull request unapprovable.
      const status = statusOf(error) ?? 0;
      if (status >= 500 && huge && context.failures >= FAILURES_BEFORE_GIVING_UP) return undefined;
      throw error;
    });
    return comparing;
  };

  const known = facts.compared?.head === head ? facts.compared : undefined;
  const isKnown = !context.recheck && known?.baseSha === baseSha && known.mergeBase !== undefined;
  const found = isKnown ? known : await comparison();
  // A base that holds the head has merged it, though GitHub may not say so yet. The approved change must stay on record.
  if (found?.mergeBase === head && known && facts.impact && facts.base === base && !context.recheck)
    return { compared: known, impact: facts.impact };
  const below = base === pull.base ? undefined : await mergeBaseBelow(context, pull);
  const { mergeBase, commits, changeId } = found ?? {};
  const compared = { baseSha, head, mergeBase, commits, changeId, below };
  const key = digestOf([head, compared.mergeBase, context.files]);
  if (!context.recheck && facts.impact?.key === key) return { compared, impact: facts.impact };

  const listed = huge ? undefined : await comparison();
  const files = listed && (await filesOf(context, listed, head));
  return { compared, impact: { key, found: await impactOf(context, { from: compared.mergeBase, head, files }) } };
}

/** GitHub shows a stacked pull request against the branch just below it, so a yes also covers that diff. */
async function mergeBaseBelow({ api, repo }: ThreadContext, { baseSha, head }: Pull): Promise<string | undefined> {
  return baseSha && (await compare(api, repo, baseSha, head))?.mergeBase;
}

async function compareCommits(context: ThreadContext, baseSha: string, head: string): Promise<Comparison | undefined> {
  const guessed = inputsOf(context, PullInput).at(-1)?.head === head ? await comparePushed(context) : undefined;
  if (guessed?.baseSha === baseSha) return guessed;
  return baseSha ? compare(context.api, context.repo, baseSha, head) : undefined;
}

/** The comparison that the latest push probably needs. It is asked for while the thread is still being read. */
export function comparePushed(
  context: Pick<GateContext, "api" | "repo" | "inputs" | "once">,
): Promise<Comparison | undefined> | undefined {
  const pushed = inputsOf(context, PullInput).at(-1);
  return (
    pushed &&
    context.once("pushed comparison", () =>
      compare(context.api, context.repo, pushed.base, pushed.head).catch(() => undefined),
    )
  );
}

/** The commits that a pull request brings, stored so that its denials and risk gates can follow them. */
export async function trackCommits(
  context: ThreadContext,
  compared: NonNullable<MergeFacts["compared"]>,
  before: MergeFacts,
): Promise<NewCommits> {
  const { baseSha, head, mergeBase, changeId, commits: listed } = compared;
  const isSame = !context.recheck && before.compared?.head === head && before.compared.mergeBase === mergeBase;
  const commits = listed
    ? { shas: listed, cutOff: false }
    : mergeBase === undefined
      ? { shas: [head], cutOff: true }
      : (isSame && before.commits) || (await listNewCommits(context.api, context.repo, baseSha, head));
  if (changeId && !isSame) await traceCopiedChange(context, context.thread.number, changeId, commits.shas);
  await addPullCommits(context.store.db, context.repo.id, context.thread.number, commits.shas);
  return commits;
}
