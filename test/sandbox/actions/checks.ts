import { refsUnder, shortName } from "../git/names.ts";
import type { Hub } from "../model/hub.ts";
import type { Account, App, CheckRun, CheckSuite, Repo } from "../model/types.ts";
import { checkRunShape, checkSuiteShape } from "../shapes/checks.ts";

export const PASSING = ["success", "neutral", "skipped"];

export function suiteOf(hub: Hub, repo: Repo, app: App, sha: string, pushed?: string): CheckSuite {
  const suites = repo.suites.get(sha) ?? [];
  const known = suites.find((suite) => suite.app.id === app.id);
  if (known) return known;
  const ref = pushed ?? refsUnder(repo, "refs/heads/").find(([, tip]) => tip === sha)?.[0];
  const branch = ref ? shortName(ref) : null;
  const suite = { id: hub.nextId(), repo, app, sha, branch, runs: [], createdAt: hub.timestamp() };
  repo.suites.set(sha, [...suites, suite]);
  return suite;
}

/** Each new commit on a branch asks the apps that may write checks for a suite. */
export function requestSuite(hub: Hub, repo: Repo, sender: Account, sha: string, branch: string): void {
  if (hub.app.permissions.checks !== "write" || repo.suites.get(sha)?.some(({ app }) => app === hub.app)) return;
  announceSuite(hub, suiteOf(hub, repo, hub.app, sha, branch), sender, "requested");
}

export function announceSuite(hub: Hub, suite: CheckSuite, sender: Account, action: string): void {
  if (action !== "completed" && suite.app !== hub.app) return;
  hub.emit("check_suite", suite.repo, sender, { action, check_suite: checkSuiteShape(hub, suite) });
}

/** `rerequested` and `requested_action` reach only the app that owns the run. */
export function announceRun(hub: Hub, run: CheckRun, sender: Account, action: string, more: object = {}): void {
  if (action !== "created" && action !== "completed" && run.suite.app !== hub.app) return;
  const check_run = { ...checkRunShape(hub, run), check_suite: checkSuiteShape(hub, run.suite) };
  hub.emit("check_run", run.suite.repo, sender, { action, check_run, ...more });
}

/** Of runs with one name, only the newest counts. */
export function latestRuns(suite: CheckSuite): CheckRun[] {
  return [...new Map(suite.runs.map((run) => [run.name, run])).values()];
}

export function findRun(repo: Repo, id: number): CheckRun | undefined {
  return [...repo.suites.values()].flatMap((suites) => suites.flatMap(({ runs }) => runs)).find((run) => run.id === id);
}

/** A required check is met by check runs and commit statuses of its name: from one app if it is pinned, else any. */
export function checkState(repo: Repo, sha: string, name: string, appId?: number) {
  const trusted = ({ app }: { app?: App }): boolean => !appId || app?.id === appId;
  const runs = (repo.suites.get(sha) ?? []).filter(trusted).flatMap(latestRuns);
  const status = repo.statuses.get(sha)?.findLast((one) => one.context === name && trusted(one));
  const results = [
    ...runs.filter((run) => run.name === name).map(({ conclusion }) => conclusion ?? "pending"),
    ...(status ? [status.state] : []),
  ];
  if (results.length === 0) return "expected";
  if (results.every((result) => PASSING.includes(result))) return "passing";
  return results.every((result) => [...PASSING, "pending"].includes(result)) ? "in progress" : "failing";
}
