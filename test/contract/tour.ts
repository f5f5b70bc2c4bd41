import { createSign } from "node:crypto";
import { dataOf, send } from "../scenarios/harness/http.ts";
import type { TestRepo } from "../scenarios/harness/repo.ts";
import type { World } from "../scenarios/harness/world.ts";

/** Uses the sandbox's routes as a person would, whether or not the app needs them. */
export async function tour(world: World): Promise<void> {
  const repo = await world.repo({ name: "tour", files: { "docs/a.md": "a\n", link: { symlink: "nowhere" } } });
  for (const visit of [gitData, issues, pulls, checks, people, appRoutes, settings]) await visit(repo);
}

async function read({ admin }: TestRepo, ...paths: string[]): Promise<void> {
  for (const path of paths) await admin.ok("GET", path);
}

async function gitData(repo: TestRepo): Promise<void> {
  const { writer } = repo;
  const main = repo.tip("main");
  const blob = await writer.ok("POST", "git/blobs", { content: "b" });
  const entry = { path: "b.txt", mode: "100644", type: "blob", sha: blob.sha };
  const tree = await writer.ok("POST", "git/trees", { base_tree: main, tree: [entry] });
  const { sha } = await writer.ok("POST", "git/commits", { message: "Add b", tree: tree.sha, parents: [main] });
  const tag = await writer.ok("POST", "git/tags", { tag: "v1", message: "One", object: sha, type: "commit" });
  await writer.ok("POST", "git/refs", { ref: "refs/tags/v1", sha: tag.sha });
  await writer.ok("POST", "git/refs", { ref: "refs/heads/work", sha: main });
  await writer.ok("PATCH", "git/refs/heads/work", { sha });
  const file = await writer.ok("PUT", "contents/c.txt", { message: "Add c", content: "Yw==", branch: "work" });
  await writer.ok("DELETE", "contents/c.txt", { message: "Drop c", sha: file.content.sha, branch: "work" });
  await writer.ok("POST", "releases", { tag_name: "v2" });
  await writer.push("side", { "side.txt": "s" });
  await writer.ok("POST", "merges", { base: "work", head: "side" });
  await writer.ok("POST", "branches/side/rename", { new_name: "aside" });
  await writer.ok("DELETE", "git/refs/heads/aside");
  await read(
    repo,
    `git/blobs/${blob.sha}`,
    `git/trees/${sha}?recursive=1`,
    `git/commits/${sha}`,
    `git/tags/${tag.sha}`,
  );
  await read(repo, "git/ref/tags/v1", "git/matching-refs/heads/", "branches", "branches/work", "tags", "activity");
  await read(
    repo,
    "commits",
    "commits/work",
    "compare/main...work",
    "contents/docs",
    "contents/docs/a.md",
    "contents/link",
  );
}

async function issues(repo: TestRepo): Promise<void> {
  const { writer } = repo;
  const milestone = await writer.ok("POST", "milestones", { title: "Soon" });
  await writer.ok("POST", "labels", { name: "bug", color: "ff0000" });
  const issue = await writer.openIssue({ title: "Broken", labels: ["bug"], assignees: ["writer"] });
  const path = `issues/${issue.number}`;
  await writer.ok("PATCH", path, { title: "Still broken", body: "Details", milestone: milestone.number });
  const comment = await repo.writerViaAgent.comment(issue, "Looking");
  await writer.editComment(comment, "Looked");
  await read(repo, "issues", path, `${path}/comments`, `${path}/events`, `${path}/labels`, "labels", "labels/bug");
  await read(repo, "milestones", "issues/comments", `issues/comments/${comment.id}`);
  for (const target of [path, `issues/comments/${comment.id}`]) {
    await writer.ok("POST", `${target}/reactions`, { content: "+1" });
    await read(repo, `${target}/reactions`);
  }
  await writer.ok("PATCH", "labels/bug", { color: "00ff00" });
  await read(repo, "issues/events", "assignees", "readme");
  await writer.deleteComment(comment);
  await writer.unlabel(issue, "bug");
  await writer.ok("PUT", `${path}/labels`, { labels: ["bug"] });
  for (const method of ["DELETE", "POST"]) await writer.ok(method, `${path}/assignees`, { assignees: ["writer"] });
  for (const method of ["PUT", "DELETE"]) await writer.ok(method, `${path}/lock`);
  for (const labels of [`${path}/labels`, "labels/bug"]) await writer.ok("DELETE", labels);
  await writer.close(issue);
  await writer.ok("PATCH", path, { state: "open", milestone: null });
  await repo.admin.graphql("mutation($id: ID!) { deleteIssue(input: { issueId: $id }) { clientMutationId } }", {
    id: issue.node_id,
  });
}

async function pulls(repo: TestRepo): Promise<void> {
  const { writer, writer2, reader } = repo;
  const pull = await writer.openPull({ labels: ["small"], files: { "docs/a.md": null, "docs/b.md": "a\n" } });
  const path = `pulls/${pull.number}`;
  const review = await writer2.review(pull, "REQUEST_CHANGES");
  await writer2.ok("PUT", `${path}/reviews/${review.id}`, { body: "Reworded" });
  await writer.dismiss(pull, review);
  const line = { path: "docs/b.md", body: "Why?", line: 1 };
  await writer2.ok("POST", `${path}/comments`, { ...line, commit_id: pull.head });
  const dropped = await repo.admin.ok("POST", `${path}/reviews`, { comments: [line] });
  await read(repo, `${path}/reviews/${dropped.id}/comments`, `${path}/comments`, "pulls/comments");
  await repo.admin.ok("DELETE", `${path}/reviews/${dropped.id}`);
  for (const method of ["POST", "DELETE"]) {
    await writer.ok(method, `${path}/requested_reviewers`, { reviewers: ["admin"], team_reviewers: ["platform"] });
    await read(repo, `${path}/requested_reviewers`);
  }
  const pending = await writer2.ok("POST", `${path}/reviews`, {});
  await writer2.ok("POST", `${path}/reviews/${pending.id}/events`, { event: "APPROVE" });
  await writer.push("main", { "news.txt": "n" });
  await writer.updateBranch(pull);
  await writer.retarget(pull, "work");
  await writer.close(pull);
  await writer.ok("PATCH", path, { state: "open" });
  const above = await writer.openPull({ base: pull.branch });
  await read(
    repo,
    "pulls",
    path,
    `${path}/files`,
    `${path}/commits`,
    `${path}/reviews`,
    `${path}/reviews/${review.id}`,
  );
  await writer.ok("POST", "stacks", { pull_requests: [pull.number, above.number] });
  const { details } = await writer.ok("PUT", `pulls/${above.number}/merge-async`);
  await read(repo, `pulls/${above.number}/merge-async/${details.uuid}`, `issues/${pull.number}/timeline`);
  await writer.ok("PUT", `pulls/${(await writer.openPull()).number}/merge`);
  await reader.openPull({ fork: await reader.fork() });
  await read(repo, `${path}/merge`, `commits/${pull.head}/pulls`, "forks", "issues?state=all");
}

async function checks(repo: TestRepo): Promise<void> {
  const { writer, agentBot, admin } = repo;
  const pull = await writer.openPull();
  const annotations = [{ path: "a", start_line: 1, end_line: 1, annotation_level: "notice", message: "Look" }];
  const run = await agentBot.ok("POST", "check-runs", { name: "ci", head_sha: pull.head });
  const [path, suite] = [`check-runs/${run.id}`, `check-suites/${run.check_suite.id}`];
  await agentBot.ok("PATCH", path, { conclusion: "success", output: { title: "Fine", summary: "Fine", annotations } });
  await writer.ok("POST", `statuses/${pull.head}`, { state: "success" });
  for (const one of [path, suite]) await writer.ok("POST", `${one}/rerequest`);
  await read(repo, path, `${path}/annotations`, suite, `${suite}/check-runs`);
  await read(
    repo,
    ...["check-runs", "check-suites", "status", "statuses"].map((list) => `commits/${pull.head}/${list}`),
  );

  const conditions = { ref_name: { include: ["~DEFAULT_BRANCH"], exclude: [] } };
  const rules = [{ type: "merge_queue" }];
  const { id } = await admin.ok("POST", "rulesets", { name: "queue", enforcement: "active", conditions, rules });
  await writer.enqueue(pull);
  await read(repo, "rulesets", `rulesets/${id}`, "rules/branches/main");
  await admin.ok("PUT", `rulesets/${id}`, { enforcement: "disabled" });
  await admin.ok("DELETE", `rulesets/${id}`);
}

async function people(repo: TestRepo): Promise<void> {
  const { admin } = repo;
  const team = `/orgs/acme/teams/${(await admin.ok("POST", "/orgs/acme/teams", { name: "Tour" })).slug}`;
  const grants = [`${team}/memberships/reader`, `${team}/repos/${repo.fullName}`, "collaborators/stranger"];
  for (const grant of grants) await admin.ok("PUT", grant);
  await admin.ok("PUT", "collaborators/stranger", { permission: "maintain" });
  await read(
    repo,
    "/user",
    "/users/writer",
    "/orgs/acme",
    "/orgs/acme/members",
    "/orgs/acme/teams",
    "/orgs/acme/repos",
  );
  await read(repo, team, `${team}/members`, `${team}/memberships/reader`, "/apps/claude", "/rate_limit");
  await read(repo, "collaborators", "collaborators/stranger", "collaborators/stranger/permission");
  await admin.ok("PUT", "/orgs/acme/memberships/stranger");
  await read(repo, "/orgs/acme/members/stranger", "/orgs/acme/memberships/stranger", "/user/repos", "/user/orgs");
  await read(repo, "teams", "invitations");
  for (const gone of [...grants, team, "/orgs/acme/memberships/stranger", "/orgs/acme/members/reader"])
    await admin.ok("DELETE", gone);
}

async function appRoutes({ world, fullName }: TestRepo): Promise<void> {
  const { app, credentials, webhooks } = world.hub;
  const now = Math.floor(Date.now() / 1000);
  const claims = [{ alg: "RS256" }, { iss: app.id, iat: now, exp: now + 60 }]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");
  const jwt = `${claims}.${createSign("sha256").update(claims).sign(credentials.privateKey, "base64url")}`;
  const call = async (method: string, path: string) =>
    dataOf(await send(method, world.api + path, undefined, jwt), path);
  const delivery = `/app/hook/deliveries/${webhooks.deliveries[0]?.id}`;
  const { id } = await call("GET", `/repos/${fullName}/installation`);
  const paths = ["/app", "/app/installations", `/app/installations/${id}`, "/orgs/acme/installation"];
  for (const path of [...paths, "/app/hook/config", "/app/hook/deliveries", delivery]) await call("GET", path);
  await call("POST", `${delivery}/attempts`);
  await call("POST", `/app-manifests/${(await world.control("POST", "manifest-code")).code}/conversions`);
}

async function settings(repo: TestRepo): Promise<void> {
  const { admin, world } = repo;
  const changes = [
    { name: "toured" },
    { default_branch: "work" },
    { private: false },
    { archived: true },
    { archived: false },
  ];
  for (const change of changes) await admin.ok("PATCH", "", change);
  for (const action of ["uninstall", "install"]) await repo.control(action);
  await world.control("POST", "accounts", { login: "other", type: "Organization" });
  await world.control("POST", "installation", { action: "all-repos", owner: "other" });
  await admin.ok("POST", "transfer", { new_owner: "other" });
  await admin.ok("POST", "/orgs/other/repos", { name: "fresh", auto_init: true });
  await read(repo, "");
  await admin.ok("DELETE", "");
  for (const action of ["suspend", "unsuspend", "delete"]) await world.control("POST", "installation", { action });
}
