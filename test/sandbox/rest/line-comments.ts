import { z } from "zod";
import { diffOf } from "../actions/pull-facts.ts";
import { submitReview } from "../actions/reviews.ts";
import { created, input, page, type Reply, type RepoCall, type Router } from "../http/router.ts";
import { found, invalid } from "../model/errors.ts";
import type { Hub } from "../model/hub.ts";
import { type LineComment, type Pull, pullsOf, type Review } from "../model/types.ts";
import { lineCommentShape } from "../shapes/pulls.ts";
import { PROPOSE, pullOf } from "./pulls.ts";

const READ = "pull_requests:read";

export const LINE_COMMENT = z.object({
  path: z.string(),
  body: z.string().min(1),
  line: z.int().optional(),
  position: z.int().optional(),
});

/** A review that is still pending, and is not yet among the pull request's. */
export function draftReview(call: RepoCall, body: string, sha: string, lines: z.output<typeof LINE_COMMENT>[]): Review {
  const [{ hub, caller }, pull] = [call, pullOf(call)];
  if (call.repo.objects.typeOf(sha) !== "commit") throw invalid("PullRequestReview", "commit_id");
  const comments = lines.map((line): LineComment => {
    const file = diffOf(pull).find(({ path }) => path === line.path);
    if (!file) throw invalid("PullRequestReviewComment", "path");
    return { ...line, id: hub.nextId(), hunk: file.patch ?? "", createdAt: hub.timestamp() };
  });
  return { id: hub.nextId(), pull, user: caller.account, state: "PENDING", body, sha, submittedAt: "", comments };
}

export function listLineComments(call: RepoCall, reviews: Review[]): Reply {
  const all = reviews.flatMap((review) => review.comments.map((comment) => ({ review, comment })));
  return page(call, all, ({ review, comment }) => lineCommentShape(call.hub, review, comment));
}

/** Comments on lines of the diff. One that is made alone gets a review of its own. */
export function lineCommentRoutes(api: Router, hub: Hub): void {
  const submitted = (pull: Pull): Review[] => pull.reviews.filter(({ state }) => state !== "PENDING");

  api.repo("GET /pulls/comments", READ, (call) => listLineComments(call, pullsOf(call.repo).flatMap(submitted)));
  api.repo("GET /pulls/{pull_number}/comments", READ, (call) => listLineComments(call, submitted(pullOf(call))));

  api.repo("POST /pulls/{pull_number}/comments", PROPOSE, (call) => {
    const { commit_id, ...line } = input(call, LINE_COMMENT.extend({ commit_id: z.string() }));
    const review = draftReview(call, "", commit_id, [line]);
    review.pull.reviews.push(review);
    submitReview(hub, review, "COMMENTED");
    return created(lineCommentShape(hub, review, found(review.comments[0])));
  });
}
