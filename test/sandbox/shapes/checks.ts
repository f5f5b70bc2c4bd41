import { latestRuns, PASSING } from "../actions/checks.ts";
import type { Hub } from "../model/hub.ts";
import { type CheckRun, type CheckSuite, openPulls, type Repo, type Status } from "../model/types.ts";
import { appShape, userShape } from "./accounts.ts";
import { simpleCommitShape } from "./commits.ts";
import { apiUrl, nodeId, webUrl } from "./common.ts";
import { minimalPullShape } from "./pulls.ts";

export function checkRunShape(hub: Hub, run: CheckRun) {
  const { id, name, status, conclusion, suite } = run;
  const url = `${apiUrl(hub, suite.repo)}/check-runs/${id}`;
  return {
    ...{ id, node_id: nodeId("CR", id), name, status, conclusion, url, head_sha: suite.sha },
    external_id: run.externalId,
    html_url: `${webUrl(hub, suite.repo)}/runs/${id}`,
    details_url: run.detailsUrl ?? `${hub.url}/apps/${suite.app.slug}`,
    started_at: run.startedAt,
    completed_at: run.completedAt,
    output: { ...run.output, annotations_count: run.annotations.length, annotations_url: `${url}/annotations` },
    check_suite: { id: suite.id },
    app: appShape(hub, suite.app),
    pull_requests: pullsOfSuite(hub, suite),
  };
}

export function checkSuiteShape(hub: Hub, suite: CheckSuite) {
  const { id, repo, sha } = suite;
  const url = `${apiUrl(hub, repo)}/check-suites/${id}`;
  const results = latestRuns(suite).map(({ conclusion }) => conclusion);
  const status = results.length === 0 ? "queued" : results.includes(null) ? "in_progress" : "completed";
  const worst = results.find((result) => result && !PASSING.includes(result)) ?? "success";
  return {
    ...{ id, node_id: nodeId("CS", id), url, check_runs_url: `${url}/check-runs`, status },
    ...{ head_branch: suite.branch, head_sha: sha, before: null, after: sha },
    conclusion: status === "completed" ? worst : null,
    pull_requests: pullsOfSuite(hub, suite),
    app: appShape(hub, suite.app),
    created_at: suite.createdAt,
    updated_at: suite.runs.at(-1)?.startedAt ?? suite.createdAt,
    latest_check_runs_count: results.length,
    head_commit: simpleCommitShape(repo, sha),
  };
}

export function statusShape(hub: Hub, repo: Repo, sha: string, status: Status) {
  const { id, state, description, context, createdAt } = status;
  const creator = userShape(hub, status.creator);
  return {
    ...{ id, node_id: nodeId("SC", id), state, description, context, creator, avatar_url: creator.avatar_url },
    url: `${apiUrl(hub, repo)}/statuses/${sha}`,
    target_url: status.targetUrl,
    created_at: createdAt,
    updated_at: createdAt,
  };
}

/** Pull requests from forks are left out. */
function pullsOfSuite(hub: Hub, { repo, sha }: CheckSuite): object[] {
  const pulls = openPulls(repo).filter(({ head, headRepo }) => head === sha && headRepo === repo);
  return pulls.map((pull) => minimalPullShape(hub, pull));
}
