import type { Hub } from "../model/hub.ts";
import { fullName, type Repo } from "../model/types.ts";
import { userShape } from "./accounts.ts";
import { apiUrl, nodeId, urls, webUrl } from "./common.ts";

const PLAIN_LINKS =
  "forks teams hooks events tags languages stargazers contributors subscribers subscription merges downloads deployments";

const LINKS = {
  ...Object.fromEntries(PLAIN_LINKS.split(" ").map((name) => [name, name])),
  keys: "keys{/key_id}",
  collaborators: "collaborators{/collaborator}",
  issue_events: "issues/events{/number}",
  assignees: "assignees{/user}",
  branches: "branches{/branch}",
  blobs: "git/blobs{/sha}",
  git_tags: "git/tags{/sha}",
  git_refs: "git/refs{/sha}",
  trees: "git/trees{/sha}",
  statuses: "statuses/{sha}",
  commits: "commits{/sha}",
  git_commits: "git/commits{/sha}",
  comments: "comments{/number}",
  issue_comment: "issues/comments{/number}",
  contents: "contents/{+path}",
  compare: "compare/{base}...{head}",
  archive: "{archive_format}{/ref}",
  issues: "issues{/number}",
  pulls: "pulls{/number}",
  milestones: "milestones{/number}",
  notifications: "notifications{?since,all,participating}",
  labels: "labels{/name}",
  releases: "releases{/id}",
};

export function briefRepoShape(repo: Repo) {
  return {
    id: repo.id,
    node_id: nodeId("R", repo.id),
    name: repo.name,
    full_name: fullName(repo),
    private: repo.private,
  };
}

export function repoShape(hub: Hub, repo: Repo) {
  const [url, html_url] = [apiUrl(hub, repo), webUrl(hub, repo)];
  const open = [...repo.issues.values()].filter(({ state }) => state === "open").length;
  return {
    ...briefRepoShape(repo),
    visibility: repo.private ? "private" : "public",
    owner: userShape(hub, repo.owner),
    description: repo.description,
    fork: repo.parent !== undefined,
    url,
    html_url,
    ...urls(url, LINKS),
    created_at: repo.createdAt,
    updated_at: repo.createdAt,
    pushed_at: repo.pushedAt,
    git_url: `${html_url}.git`,
    ssh_url: `git@127.0.0.1:${fullName(repo)}.git`,
    clone_url: `${html_url}.git`,
    svn_url: html_url,
    default_branch: repo.defaultBranch,
    archived: repo.archived,
    has_issues: repo.hasIssues,
    open_issues: open,
    open_issues_count: open,
    ...{ homepage: null, language: null, mirror_url: null, license: null, topics: [] },
    ...{ size: 0, stargazers_count: 0, watchers: 0, watchers_count: 0, forks: 0, forks_count: 0 },
    ...{ has_projects: false, has_downloads: false, has_wiki: false, has_pages: false, has_discussions: false },
    ...{ disabled: false, is_template: false, allow_forking: true, web_commit_signoff_required: false },
  };
}

/** Lists and most webhooks leave the merge settings out. */
export function mergeSettingsShape(repo: Repo) {
  const methods = { allow_squash_merge: true, allow_merge_commit: true, allow_rebase_merge: true };
  return { ...methods, allow_auto_merge: false, delete_branch_on_merge: repo.deleteBranchOnMerge };
}

export function fullRepoShape(hub: Hub, repo: Repo) {
  const parent = repo.parent && repoShape(hub, repo.parent);
  const counts = { network_count: 0, subscribers_count: 0 };
  return { ...repoShape(hub, repo), ...mergeSettingsShape(repo), ...counts, parent, source: parent };
}

/** `push` alone gives these times in seconds. */
export function webhookRepoShape(hub: Hub, repo: Repo, event: string) {
  const seconds = { created_at: Date.parse(repo.createdAt) / 1000, pushed_at: Date.parse(repo.pushedAt) / 1000 };
  return { ...repoShape(hub, repo), ...(event === "push" && { ...seconds, master_branch: repo.defaultBranch }) };
}
