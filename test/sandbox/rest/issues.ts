import { z } from "zod";
import {
  announce,
  editText,
  labelNamed,
  newIssue,
  setAssignees,
  setLabels,
  setMilestone,
  setState,
} from "../actions/issues.ts";
import { setPullState } from "../actions/pulls.ts";
import { created, input, NO_CONTENT, page, type RepoCall, type Router } from "../http/router.ts";
import { acts, grantedRole, roleOf } from "../model/access.ts";
import { ApiError, found, invalid } from "../model/errors.ts";
import type { Hub } from "../model/hub.ts";
import { type Account, type Issue, isPull, sameName } from "../model/types.ts";
import { optionalUser, userShape } from "../shapes/accounts.ts";
import { commentShape, eventShape, issueShape } from "../shapes/issues.ts";

export const READ = "issues|pull_requests:read";
export const POST = { app: "issues|pull_requests:write", role: "read" } as const;
export const TRIAGE = { app: "issues|pull_requests:write", role: "triage" } as const;
export const LABEL_NAMES = z.array(z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)]));

const FIELDS = z
  .object({
    title: z.string().min(1).max(256),
    body: z.string().max(65_536).nullable(),
    state: z.enum(["open", "closed"]),
    state_reason: z.enum(["completed", "not_planned", "duplicate", "reopened"]).nullable(),
    labels: LABEL_NAMES,
    assignees: z.array(z.string()),
    milestone: z.coerce.number().nullable(),
  })
  .partial();

export function issueAt({ repo, param }: RepoCall): Issue {
  const number = Number(param("issue_number"));
  if (repo.deletedIssues.includes(number)) throw new ApiError(410, "This issue was deleted");
  return found(repo.issues.get(number));
}

export function demandEditor({ caller, repo }: RepoCall, issue: Issue): void {
  if (issue.user === caller.account || acts(caller, repo, "triage")) return;
  throw new ApiError(403, "Must have admin rights to Repository.");
}

/** Filters by state and sorts, as the lists of issues and of pull requests do. */
export function listed<T extends Issue>({ query }: RepoCall, issues: T[]): T[] {
  const { state = "open", sort, direction } = query;
  const time = (issue: T): number => Date.parse(sort === "updated" ? issue.updatedAt : issue.createdAt);
  const rising = issues.filter((issue) => state === "all" || issue.state === state).sort((a, b) => time(a) - time(b));
  return direction === "asc" ? rising : rising.reverse();
}

export function issueRoutes(api: Router, hub: Hub): void {
  const shape = (issue: Issue) => ({ ...issueShape(hub, issue), closed_by: optionalUser(hub, issue.closedBy) });

  api.repo("GET /issues/{issue_number}", READ, (call) => shape(issueAt(call)));

  api.repo("GET /issues", READ, (call) => {
    const { labels, creator, assignee, milestone, since = "" } = call.query;
    const issues = [...call.repo.issues.values()]
      .filter((issue) => !creator || sameName(issue.user.login, creator))
      .filter((issue) =>
        isAmong(
          assignee,
          issue.assignees.map(({ login }) => login),
        ),
      )
      .filter((issue) => isAmong(milestone, issue.milestone ? [String(issue.milestone.number)] : []))
      .filter((issue) => !labels || labels.split(",").every((name) => issue.labels.some((l) => sameName(l.name, name))))
      .filter((issue) => Date.parse(issue.updatedAt) >= (Date.parse(since) || 0));
    return page(call, listed(call, issues), shape);
  });

  api.repo("POST /issues", { app: "issues:write", role: "read" }, (call) => {
    if (!call.repo.hasIssues) throw new ApiError(410, "Issues has been disabled in this repository.");
    const fields = input(call, FIELDS.required({ title: true }));
    const issue = newIssue(hub, call.repo, call.caller, fields.title, fields.body);
    announce(hub, issue, call.caller.account, "opened");
    triage(call, issue, fields);
    return created(shape(issue));
  });

  api.repo("PATCH /issues/{issue_number}", POST, (call) => {
    const [issue, fields, by] = [issueAt(call), input(call, FIELDS), call.caller.account];
    demandEditor(call, issue);
    editText(hub, issue, by, fields);
    triage(call, issue, fields);
    if (fields.state && isPull(issue)) setPullState(hub, issue, by, fields.state);
    else if (fields.state) setState(hub, issue, by, fields.state, fields.state_reason);
    return shape(issue);
  });

  for (const method of ["POST", "DELETE"]) {
    api.repo(`${method} /issues/{issue_number}/assignees`, TRIAGE, (call) => {
      const [issue, named] = [issueAt(call), assignable(call, input(call, FIELDS).assignees ?? [])];
      const others = issue.assignees.filter((account) => !named.includes(account));
      setAssignees(hub, issue, call.caller.account, method === "POST" ? [...issue.assignees, ...named] : others);
      return method === "POST" ? created(shape(issue)) : shape(issue);
    });
  }

  for (const method of ["PUT", "DELETE"]) {
    api.repo(`${method} /issues/{issue_number}/lock`, "issues|pull_requests:write", (call) => {
      const issue = Object.assign(issueAt(call), { locked: method === "PUT" });
      announce(hub, issue, call.caller.account, issue.locked ? "locked" : "unlocked");
      return NO_CONTENT;
    });
  }

  api.repo("GET /issues/events", READ, (call) => {
    const all = [...call.repo.issues.values()].flatMap((issue) => issue.events.map((event) => ({ issue, event })));
    all.sort((one, other) => other.event.id - one.event.id);
    return page(call, all, ({ issue, event }) => ({ ...eventShape(hub, call.repo, event), issue: shape(issue) }));
  });

  api.repo("GET /assignees", READ, (call) => {
    const people = hub.accounts.filter((one) => one.type === "User" && grantedRole(call.repo, one) !== "none");
    return page(call, people, (account) => userShape(hub, account));
  });

  api.repo("GET /issues/{issue_number}/events", READ, (call) =>
    page(call, issueAt(call).events, (event) => eventShape(hub, call.repo, event)),
  );

  api.repo("GET /issues/{issue_number}/timeline", READ, (call) => {
    const { events, comments } = issueAt(call);
    const posts = comments
      .map((comment) => commentShape(hub, comment))
      .map((post) => ({ ...post, event: "commented", actor: post.user }));
    const items = [...events.map((event) => eventShape(hub, call.repo, event)), ...posts];
    return page(
      call,
      items.sort((one, other) => one.id - other.id),
      (item) => item,
    );
  });
}

function isAmong(filter: string | undefined, values: string[]): boolean {
  if (filter === "none") return values.length === 0;
  return !filter || values.some((value) => filter === "*" || sameName(value, filter));
}

/** GitHub silently drops these fields when the caller may not set them. */
function triage(call: RepoCall, issue: Issue, { labels, assignees, milestone }: z.output<typeof FIELDS>): void {
  const { hub, repo, caller } = call;
  if (!acts(caller, repo, "triage")) return;
  if (labels)
    setLabels(
      hub,
      issue,
      caller.account,
      labels.map((name) => labelNamed(hub, repo, name)),
    );
  if (assignees) setAssignees(hub, issue, caller.account, assignable(call, assignees));
  if (milestone === undefined) return;
  const wanted = repo.milestones.find(({ number }) => number === milestone);
  if (milestone !== null && !wanted) throw invalid("Issue", "milestone");
  setMilestone(hub, issue, caller.account, wanted);
}

function assignable({ hub, repo }: RepoCall, logins: string[]): Account[] {
  const accounts = logins.flatMap((login) => hub.account(login) ?? []);
  return accounts.filter((account) => account.type === "Bot" || roleOf(repo, account) !== "none");
}
