import { REPO_FILES, SETTINGS_FOLDER } from "../core/policy/files.ts";
import type { Repo } from "../core/repo.ts";
import { at } from "./address.ts";
import type { Api } from "./api.ts";
import { type Connection, isCutOff, nodesOf } from "./connection.ts";
import { SYMLINK_MODE } from "./files.ts";

/** Enough of a repo to tell whether anything in it has changed. */
export interface Overview {
  /** The default branch's name, and the ids of its settings files. Where one is a link, its commit too. */
  settings: unknown;
  rulesets: { name: string }[];
  environments: string[];
  branches: string[];
  /** How many branches `branches` leaves out. */
  moreBranches: number;
  refs: unknown;
  deployments: unknown;
  /** Branches named as a merge queue names its groups. */
  queued: { sha: string; ref: string; base: string }[];
  /** The issues and pull requests that changed last. */
  threads: ThreadChange[];
  /** A thread that `threads` leaves out last changed at this time or before. */
  threadsCutAt: number;
}

export interface ThreadChange {
  number: number;
  at: number;
}

type Threads = Connection<{ number: number; updatedAt: string }>;

interface OverviewNode {
  id: string;
  pushedAt: string | null;
  defaultBranchRef: { name: string; target: { oid: string; [entry: string]: string | { mode: number } | null } } | null;
  rulesets?: Connection<{ name: string }> | null;
  environments: Connection<{ name: string }>;
  branches: Connection<{ name: string }>;
  tags: unknown;
  queued: Connection<{ name: string; target: { oid: string } }>;
  deployments: unknown;
  pullRequests: Threads;
  issues: Threads;
}

const QUEUED = "refs/heads/gh-readonly-queue/";
const LATEST = "first: 20, orderBy: { field: UPDATED_AT, direction: DESC }";

const QUERY = `query Overview($ids: [ID!]!, $rulesets: Boolean!) { nodes(ids: $ids) { ... on Repository {
  id pushedAt
  defaultBranchRef { name target { oid ... on Commit {
    folder: file(path: "${SETTINGS_FOLDER}") { mode }
    ${REPO_FILES.map(({ path }, index) => `file${index}: file(path: "${path}") { oid mode }`).join(" ")}
  } } }
  rulesets(first: 100, includeParents: false) @include(if: $rulesets) { nodes { databaseId name enforcement updatedAt } }
  environments(first: 100) { nodes { name } }
  branches: refs(refPrefix: "refs/heads/", first: 100) { totalCount nodes { name target { oid } } }
  tags: refs(refPrefix: "refs/tags/", last: 20) { totalCount nodes { name target { oid } } }
  queued: refs(refPrefix: "${QUEUED}", first: 100) { nodes { name target { oid } } }
  deployments(last: 10) { nodes { databaseId state } }
  pullRequests(${LATEST}) { totalCount nodes { number updatedAt } }
  issues(${LATEST}) { totalCount nodes { number updatedAt } }
} } }`;

/** One call for all the repos, by node id. Asking for `rulesets` may fail it where the plan has none. */
export async function readOverviews(api: Api, repos: Repo[], rulesets: boolean): Promise<Map<string, Overview>> {
  const variables = { ids: repos.map(({ nodeId }) => nodeId), rulesets };
  const mayBeMissing = ["nodes", "folder", ...REPO_FILES.map((_, index) => `file${index}`)];
  const found = await api.graphql<Connection<OverviewNode>>(QUERY, variables, { mayBeMissing });
  return new Map(nodesOf(found).map((node) => [node.id, overviewOf(node)]));
}

export async function readOverview(api: Api, repo: Repo, rulesets: boolean): Promise<Overview> {
  const overview = (await readOverviews(api, [repo], rulesets)).get(repo.nodeId);
  if (!overview) throw new Error("GitHub no longer shows this repo to the app.");
  return overview;
}

/** Issues and pull requests alike. */
export async function listThreadChanges(api: Api, repo: Repo, since: number): Promise<ThreadChange[]> {
  const filter = { state: "all", since: new Date(since).toISOString(), per_page: 100 } as const;
  const threads = await api.rest.paginate(api.rest.issues.listForRepo, { ...at(repo), ...filter });
  return threads.map(({ number, updated_at }) => ({ number, at: Date.parse(updated_at) }));
}

function overviewOf(node: OverviewNode): Overview {
  const branches = nodesOf(node.branches).map(({ name }) => name);
  const lists = [node.pullRequests, node.issues];
  return {
    settings: settingsVersion(node.defaultBranchRef),
    rulesets: nodesOf(node.rulesets),
    environments: nodesOf(node.environments).map(({ name }) => name),
    branches,
    moreBranches: (node.branches.totalCount ?? 0) - branches.length,
    refs: [node.pushedAt, node.branches, node.tags],
    deployments: node.deployments,
    queued: nodesOf(node.queued).map(({ name, target }) => ({
      sha: target.oid,
      ref: QUEUED + name,
      base: name.replace(/\/pr-[^/]+$/, ""),
    })),
    threads: lists.flatMap(changesOf),
    threadsCutAt: Math.max(0, ...lists.filter(isCutOff).map((list) => changesOf(list).at(-1)?.at ?? 0)),
  };
}

/** A link's own id stays when its target changes, so in a repo with one, any new commit may change the settings. */
function settingsVersion(branch: OverviewNode["defaultBranchRef"]): unknown {
  if (!branch) return branch;
  const { oid, folder, ...files } = branch.target;
  const entries = [folder, ...Object.values(files)];
  const hasLink = entries.some((entry) => typeof entry === "object" && entry?.mode === SYMLINK_MODE);
  return { name: branch.name, target: hasLink ? { ...files, oid } : files };
}

function changesOf(threads: Threads): ThreadChange[] {
  return nodesOf(threads).map(({ number, updatedAt }) => ({ number, at: Date.parse(updatedAt) }));
}
