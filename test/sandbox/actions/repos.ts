import { join } from "node:path";
import { initBare } from "../git/bare.ts";
import { branchRef, refsUnder } from "../git/names.ts";
import type { FileEdits } from "../git/trees.ts";
import { ApiError } from "../model/errors.ts";
import type { Hub } from "../model/hub.ts";
import { type Account, fullName, type Repo, sameName } from "../model/types.ts";
import { orgShape, userShape } from "../shapes/accounts.ts";
import { commitFiles } from "./commits.ts";

export function demandFreeName(hub: Hub, owner: Account, name: string): void {
  const taken = [...hub.repos.values()].some((repo) => repo.owner === owner && sameName(repo.name, name));
  if (!taken && /^[\w.-]{1,100}$/.test(name)) return;
  const message = taken ? "name already exists on this account" : "name is invalid";
  throw new ApiError(422, "Repository creation failed.", [
    { resource: "Repository", code: "custom", field: "name", message },
  ]);
}

export function createRepo(hub: Hub, owner: Account, name: string, fields: Partial<Repo> = {}): Repo {
  demandFreeName(hub, owner, name);
  const id = hub.nextId();
  const dir = join(hub.dir, "repos", `${id}.git`);
  const repo: Repo = {
    id,
    owner,
    name,
    formerNames: [],
    private: true,
    plan: "enterprise",
    archived: false,
    defaultBranch: "main",
    deleteBranchOnMerge: false,
    hasIssues: true,
    description: null,
    createdAt: hub.timestamp(),
    pushedAt: hub.timestamp(),
    dir,
    objects: initBare(dir, fields.parent?.objects),
    refs: new Map(),
    collaborators: new Map(),
    issues: new Map(),
    deletedIssues: [],
    lastNumber: 0,
    labels: [],
    milestones: [],
    rulesets: [],
    activity: [],
    suites: new Map(),
    statuses: new Map(),
    queue: [],
    environments: [],
    ...fields,
  };
  hub.repos.set(id, repo);
  return repo;
}

export function firstCommit(hub: Hub, repo: Repo, by: Account, files: FileEdits): void {
  const [ref, after] = [branchRef(repo.defaultBranch), commitFiles(hub, repo, by, undefined, files, "Initial commit")];
  repo.refs.set(ref, after);
  const change = { ref, before: "0".repeat(40), after };
  repo.activity.push({ ...change, id: hub.nextId(), type: "branch_creation", by, at: hub.timestamp() });
}

export function forkRepo(hub: Hub, parent: Repo, owner: Account, name = parent.name): Repo {
  const known = [...hub.repos.values()].find((repo) => repo.parent === parent && repo.owner === owner);
  const refs = new Map([...refsUnder(parent, "refs/heads/"), ...refsUnder(parent, "refs/tags/")]);
  const { defaultBranch } = parent;
  return (
    known ?? createRepo(hub, owner, name, { parent, refs, defaultBranch, private: parent.private, hasIssues: false })
  );
}

/** Only the new owner's installation hears of it. */
export function transferRepo(hub: Hub, repo: Repo, by: Account, owner: Account): void {
  demandFreeName(hub, owner, repo.name);
  const old = repo.owner;
  const from = old.type === "Organization" ? { organization: orgShape(hub, old) } : { user: userShape(hub, old) };
  const selected = hub.installationOn(old)?.repos;
  if (selected !== "all") selected?.delete(repo);
  repo.formerNames.push(fullName(repo));
  repo.owner = owner;
  hub.emit("repository", repo, by, { action: "transferred", changes: { owner: { from } } });
}
