import { signatureOf } from "../../sandbox/actions/commits.ts";
import { writeCommit } from "../../sandbox/git/commits.ts";
import { branchRef, resolveCommit } from "../../sandbox/git/names.ts";
import { editTree, type FileEdits } from "../../sandbox/git/trees.ts";
import { found } from "../../sandbox/model/errors.ts";
import type { Account } from "../../sandbox/model/types.ts";
import { Clone, type GitResult } from "./clone.ts";
import { type Answer, dataOf, type Json, send } from "./http.ts";
import { TestRepo } from "./repo.ts";

export type Thread = number | { number: number };

export interface TestPull {
  number: number;
  branch: string;
  base: string;
  head: string;
  /** Where its branch is, if that is a fork. */
  fork?: TestRepo;
}

interface CommitOptions {
  on?: string;
  message?: string;
  date?: string | number | Date;
  parents?: string[];
}

interface PushOptions {
  force?: boolean;
  from?: string;
  message?: string;
}

interface PullOptions extends Partial<Pick<TestPull, "branch" | "base" | "fork">> {
  files?: FileEdits;
  title?: string;
  body?: string;
  draft?: boolean;
  labels?: string[];
}

export function numberOf(thread: Thread): number {
  return typeof thread === "number" ? thread : thread.number;
}

export function fullRef(name: string): string {
  return name.startsWith("refs/") ? name : branchRef(name);
}

/** Someone with a token, in one repo. Each thing they do returns once the app has caught up. */
export class Actor {
  readonly login: string;
  readonly id: number;
  private readonly account: Account;
  private copy?: Clone;

  constructor(
    private readonly repo: TestRepo,
    readonly token: string,
  ) {
    this.account = found(repo.world.hub.tokens.get(token)).account;
    this.login = this.account.login;
    this.id = this.account.id;
  }

  get clone(): Clone {
    this.copy ??= new Clone(this.repo, this.account, this.token);
    return this.copy;
  }

  /** A path without a leading slash is under the repo. */
  api(method: string, path: string, body?: unknown): Promise<Answer> {
    const { world, fullName } = this.repo;
    const url = world.api + (path.startsWith("/") ? path : `/repos/${fullName}/${path}`);
    const call = (): Promise<Answer> => send(method, url, body, this.token);
    return method === "GET" ? call() : world.step(call);
  }

  async ok(method: string, path: string, body?: unknown): Promise<Json> {
    return dataOf(await this.api(method, path, body), `${method} ${path} as ${this.login}`);
  }

  /** Every page of a list. */
  async list(path: string, page = 1): Promise<Json[]> {
    const rows = await this.ok("GET", `${path}${path.includes("?") ? "&" : "?"}per_page=100&page=${page}`);
    return rows.length < 100 ? rows : [...rows, ...(await this.list(path, page + 1))];
  }

  /** Gives `{ data, errors }`. */
  graphql(query: string, variables?: object): Promise<Json> {
    return this.ok("POST", "/graphql", { query, variables });
  }

  git(...args: string[]): Promise<GitResult> {
    return this.repo.world.step(async () => {
      await this.clone.git("fetch", "--quiet", "--prune", "origin");
      return this.clone.git(...args);
    });
  }

  /** Makes a commit that GitHub has and no ref points at. */
  commit(files: FileEdits, { on, message, date, parents }: CommitOptions = {}): string {
    const { state, world } = this.repo;
    const start = on ?? (parents ? parents[0] : "HEAD");
    const base = start === undefined ? undefined : found(resolveCommit(state, start), `There is no commit ${start}`);
    const author = signatureOf(world.hub, this.account, date === undefined ? undefined : new Date(date).toISOString());
    return writeCommit(state.objects, {
      ...{ author, committer: author, message: message ?? `Change ${Object.keys(files)[0] ?? "nothing"}` },
      tree: editTree(state.objects, base, files),
      parents: parents ?? (base ? [base] : []),
    });
  }

  /** A real `git push`. Null deletes the ref. */
  async push(branch: string, what: FileEdits | string | null, { force, from, message }: PushOptions = {}) {
    const on = from ?? this.repo.tip(branch);
    const sha = typeof what === "string" ? what : what ? this.commit(what, { on, message }) : "";
    const spec = `${force ? "+" : ""}${sha}:${fullRef(branch)}`;
    return { ...(await this.repo.world.step(() => this.clone.git("push", "origin", spec))), sha };
  }

  async pushTo(pull: TestPull, what: FileEdits | string, options?: PushOptions): Promise<string> {
    const { ok, output, sha } = await (pull.fork?.as(this.token) ?? this).push(pull.branch, what, options);
    if (!ok) throw new Error(`The push to ${pull.branch} failed:\n${output}`);
    pull.head = sha;
    return sha;
  }

  async fork(): Promise<TestRepo> {
    return new TestRepo(this.repo.world, (await this.ok("POST", "forks")).id);
  }

  /** A branch that exists is used as it is, unless there are `files` to add to it. */
  openPull({ files, labels, fork, ...options }: PullOptions = {}): Promise<TestPull> {
    const { world, state } = this.repo;
    const serial = world.hub.nextId();
    const {
      branch = `change-${serial}`,
      base = state.defaultBranch,
      title = "Change something",
      body,
      draft,
    } = options;
    const source = fork ?? this.repo;
    const tip = source.tip(branch);
    const edits = files ?? { [`src/change-${serial}.txt`]: "A change\n" };
    const head = tip && !files ? tip : this.commit(edits, { on: tip ?? fullRef(base) });
    return world.together(async () => {
      const refs = `/repos/${source.fullName}/git/refs`;
      if (!tip) await this.ok("POST", refs, { ref: fullRef(branch), sha: head });
      else if (tip !== head) await this.ok("PATCH", `${refs}/heads/${encodeURIComponent(branch)}`, { sha: head });
      const from = `${source.state.owner.login}:${branch}`;
      const { number } = await this.ok("POST", "pulls", { head: from, base, title, body, draft });
      if (labels) await this.label(number, ...labels);
      return { number, branch, base, head, fork };
    });
  }

  openIssue(fields: { title: string; body?: string; labels?: string[]; assignees?: string[] }): Promise<Json> {
    return this.ok("POST", "issues", fields);
  }

  comment(thread: Thread, body: string): Promise<Json> {
    return this.ok("POST", `issues/${numberOf(thread)}/comments`, { body });
  }

  editComment(comment: { id: number }, body: string): Promise<Json> {
    return this.ok("PATCH", `issues/comments/${comment.id}`, { body });
  }

  deleteComment(comment: { id: number }): Promise<Json> {
    return this.ok("DELETE", `issues/comments/${comment.id}`);
  }

  review(pull: Thread, event: "APPROVE" | "REQUEST_CHANGES" | "COMMENT", body = "Reviewed."): Promise<Json> {
    return this.ok("POST", `pulls/${numberOf(pull)}/reviews`, { event, body });
  }

  dismiss(pull: Thread, review: { id: number }): Promise<Json> {
    return this.ok("PUT", `pulls/${numberOf(pull)}/reviews/${review.id}/dismissals`, { message: "Dismissed." });
  }

  merge(pull: Thread, options?: { merge_method?: string; sha?: string }): Promise<Answer> {
    return this.api("PUT", `pulls/${numberOf(pull)}/merge`, options);
  }

  /** The only way to merge a stack. Gives `{ status, details }`. */
  async mergeAsync(pull: Thread): Promise<Json> {
    const path = `pulls/${numberOf(pull)}/merge-async`;
    return this.ok("GET", `${path}/${(await this.ok("PUT", path)).details.uuid}`);
  }

  async updateBranch(pull: TestPull): Promise<string> {
    await this.ok("PUT", `pulls/${pull.number}/update-branch`);
    pull.head = found(this.repo.tip(`refs/pull/${pull.number}/head`));
    return pull.head;
  }

  async retarget(pull: TestPull, base: string): Promise<void> {
    await this.ok("PATCH", `pulls/${pull.number}`, { base });
    pull.base = base;
  }

  close(thread: Thread): Promise<Json> {
    return this.ok("PATCH", `issues/${numberOf(thread)}`, { state: "closed" });
  }

  label(thread: Thread, ...labels: string[]): Promise<Json> {
    return this.ok("POST", `issues/${numberOf(thread)}/labels`, { labels });
  }

  unlabel(thread: Thread, name: string): Promise<Json> {
    return this.ok("DELETE", `issues/${numberOf(thread)}/labels/${encodeURIComponent(name)}`);
  }

  /** Presses a button on the app's latest check. */
  async press(pull: TestPull | string, identifier: string): Promise<void> {
    const { id } = await this.repo.check(pull);
    await this.repo.control("press", { checkRun: id, identifier, as: this.login });
  }

  /** The base branch needs a ruleset with the `merge_queue` rule. Gives `{ data, errors }`. */
  async enqueue(pull: Thread): Promise<Json> {
    const { node_id: id } = await this.ok("GET", `pulls/${numberOf(pull)}`);
    const mutation = "mutation($id: ID!) { enqueuePullRequest(input: { pullRequestId: $id }) { clientMutationId } }";
    return this.graphql(mutation, { id });
  }
}
