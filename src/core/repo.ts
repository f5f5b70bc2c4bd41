export interface Repo {
  id: number;
  nodeId: string;
  installationId: number;
  owner: string;
  name: string;
  defaultBranch: string;
  /** False once archived or dropped from the installation. */
  active: boolean;
}

export type RepoName = Pick<Repo, "owner" | "name">;

export interface Installation {
  id: number;
  account: string;
  /** Set only when it was read from GitHub. */
  accountId?: number;
  allRepos: boolean;
  suspended: boolean;
}

export function fullName({ owner, name }: RepoName): string {
  return `${owner}/${name}`;
}

/** The reverse of `fullName`. */
export function parseRepoName(text = ""): RepoName | undefined {
  const [owner, name] = text.split("/");
  return owner && name ? { owner, name } : undefined;
}
