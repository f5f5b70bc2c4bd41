import { atLeast, type Person, whyNotHuman } from "../../../core/approval/person.ts";
import { type Move, NO_SHA, shortName } from "../../../core/refs.ts";
import { list, nameOf } from "../../../core/text.ts";
import { utcMinute } from "../../../core/time.ts";
import { parseCommands } from "../../../engine/commands/parse.ts";
import { isObserved, type PolicyContext, type RepoContext } from "../../../engine/context.ts";
import { People } from "../../../engine/people.ts";
import { at } from "../../../github/address.ts";
import { isAnyRefusal } from "../../../github/errors.ts";
import { listRecentMerges, type MergedPull, readLanding } from "../../../github/ref-history.ts";
import { listComments, listReviews } from "../../../github/rest-posts.ts";
import { answersOf } from "../../../store/answers.ts";
import { mergeRequestOf } from "../merge-requests.ts";

const MOST_YESES = 10;

interface TypedYes {
  by: Person;
  at: number;
  nodeId: string;
  how: string;
}

/**
 * The pull request that a move merged without a yes, and Markdown that names it with each yes that the app never took
 * up, as when it was down. A refusal by GitHub must not keep the breach from being reported, so it gives nothing.
 */
export async function describeMergedPull(
  context: PolicyContext,
  move: Move,
): Promise<{ pull: number; text: string } | undefined> {
  if (move.from === NO_SHA || isObserved(context)) return undefined;
  try {
    const pull = (await findMergedPull(context, move))?.number;
    if (pull === undefined) return undefined;
    const yeses = (await untakenYeses(context, pull)).map(
      ({ by, how, at }) => `${nameOf(by)} ${how} at ${utcMinute(at)}`,
    );
    const unheard = yeses.length > 0 ? ` Kotharo had not yet taken up the yes from ${list(yeses)}.` : "";
    return { pull, text: `That merged #${pull}.${unheard}` };
  } catch (error) {
    if (isAnyRefusal(error)) return undefined;
    throw error;
  }
}

/** The pull request whose merge a move ended at. */
export async function findMergedPull({ api, repo }: RepoContext, { ref, to }: Move): Promise<MergedPull | undefined> {
  const endsHere = ({ mergeCommit }: MergedPull): boolean => mergeCommit === to;
  const linked = (await readLanding(api, repo, to)).pulls.find(endsHere);
  return linked ?? (await listRecentMerges(api, repo, shortName(ref))).find(endsHere);
}

/** Those that people with write access gave before the merge, and that are stored neither as counted nor as refused. */
async function untakenYeses(context: PolicyContext, pull: number): Promise<TypedYes[]> {
  const { api, repo, store, policy } = context;
  const { data } = await api.rest.pulls.get({ ...at(repo), pull_number: pull });
  const request = await mergeRequestOf(store.db, repo, pull);
  const taken = (request ? await answersOf(store.db, request.id) : []).map(({ nodeId }) => nodeId);
  // An edited comment may not have said yes at the time.
  const comments = (await listComments(api, repo, pull, [])).filter(({ body, edited }) => !edited && saysYes(body));
  const reviews = (await listReviews(api, repo, pull)).filter(({ state }) => state === "approved");
  const given: TypedYes[] = [
    ...comments.map((comment) => ({ ...comment, how: "in a comment" })),
    ...reviews.map((review) => ({ ...review, how: "in a review" })),
  ].filter(
    ({ by, at, nodeId }) =>
      at <= Date.parse(data.merged_at ?? "") && !taken.includes(nodeId) && !whyNotHuman(by, policy),
  );

  const people = new People(api, repo);
  const latest = [...new Map(given.map((yes) => [yes.by.id, yes])).values()].slice(-MOST_YESES);
  const roles = await Promise.all(latest.map(({ by }) => people.role(by)));
  return latest.filter((_, index) => atLeast(roles[index] ?? "none", "write"));
}

function saysYes(body: string): boolean {
  const commands = parseCommands(body);
  return !("why" in commands) && commands.some(({ name }) => name === "approve");
}
