import { z } from "zod";
import { heldCheck } from "../../core/cards/check.ts";
import type { RepoContext } from "../../engine/context.ts";
import type { ThreadContext } from "../../engine/gate.ts";
import { ClickInput, CommandInput, inputsOf, ReplyInput, ReviewInput } from "../../engine/inputs.ts";
import type { Twin } from "../../github/pull.ts";
import { mayLag } from "../../github/read-lag.ts";
import { checkpoints } from "../../store/checkpoints.ts";
import { enqueuePulls, mergeRequests } from "../shared/merge-requests.ts";
import { placesOf } from "./failure.ts";
import { GroupInput, PullInput } from "./inputs.ts";
import { putCheck } from "./put-check.ts";

/** By commit: a pull request whose webhook gave this head, but which GitHub does not yet list under the commit. */
const unlistedPull = checkpoints(
  "repo",
  "unlisted-pull",
  z.object({ number: z.number(), base: z.string(), at: z.number() }),
);

/** The commits whose passing checks were withdrawn while this pull request waits for GitHub to catch up. */
const heldCommits = checkpoints("thread", "held-commits", z.array(z.string()));

/** Withdraws a pull request's passing checks while its job waits for GitHub, unless no pending input could stop it. */
export async function holdWhileWaiting(context: ThreadContext): Promise<void> {
  const { api, repo, store } = context;
  const { number } = context.thread;
  const onlyYeses = context.inputs.length > 0 && context.inputs.length === harmlessInputs(context).length;
  const places = onlyYeses
    ? []
    : [...(await placesOf(context, number)), ...(await placesOf({ ...context, inputs: [] }, number))];
  const held = heldCommits(repo.id, number);
  const before = (await held.get(store.db)) ?? [];
  await held.set(store.db, [...new Set([...before, ...places.map(({ sha }) => sha)])]);

  const pushed = inputsOf(context, PullInput).at(-1);
  if (pushed && places.some(({ sha }) => sha === pushed.head))
    await unlistedPull(repo.id, pushed.head).set(store.db, { number, base: pushed.base, at: api.now() });
  const check = heldCheck(
    "Waiting for GitHub to show the latest change",
    `Something has just happened in #${number}, and GitHub does not show it to Kotharo yet.`,
    "There is nothing to do. This takes a few seconds, and no answer is lost.",
    context.config.publicUrl,
    number,
  );
  for (const place of places) await putCheck(context, place, async (last) => (last?.passes ? { check } : {}));
}

/** Queues the other pull requests at the held commits, so that they write their checks again. */
export async function releaseHeld(context: ThreadContext): Promise<void> {
  const { repo, store, thread } = context;
  const held = heldCommits(repo.id, thread.number);
  for (const sha of (await held.get(store.db)) ?? []) {
    const unlisted = unlistedPull(context.repo.id, sha);
    if ((await unlisted.get(store.db))?.number === thread.number) await unlisted.clear(store.db);
    const others = (await mergeRequests.forSha(store.db, repo.id, sha)).filter((one) => one.thread !== thread.number);
    await enqueuePulls(store, repo, others);
  }
  await held.clear(store.db);
}

export async function unlistedPullAt(context: RepoContext, sha: string): Promise<Twin | undefined> {
  const pull = await unlistedPull(context.repo.id, sha).get(context.store.db);
  return pull && mayLag(context.api, pull.at) ? pull : undefined;
}

/** The inputs that cannot stop a merge. */
function harmlessInputs(context: ThreadContext): unknown[] {
  return [
    ...inputsOf(context, CommandInput).filter(({ typed }) => "name" in typed && typed.name === "approve"),
    ...inputsOf(context, ReviewInput).filter(({ review }) => review.state === "approved"),
    ...inputsOf(context, ClickInput).filter(({ says }) => says === "yes"),
    ...inputsOf(context, ReplyInput),
    ...inputsOf(context, GroupInput),
  ];
}
