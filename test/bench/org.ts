import { latestRuns } from "../sandbox/actions/checks.ts";
import { commitFiles } from "../sandbox/actions/commits.ts";
import { createInstallation, install } from "../sandbox/actions/installations.ts";
import { openPull } from "../sandbox/actions/pulls.ts";
import { applyRefs, changeOf } from "../sandbox/actions/refs.ts";
import { createRepo, firstCommit } from "../sandbox/actions/repos.ts";
import { diff } from "../sandbox/git/diff.ts";
import { branchRef } from "../sandbox/git/names.ts";
import { ORG } from "../sandbox/model/cast.ts";
import { found } from "../sandbox/model/errors.ts";
import type { Hub } from "../sandbox/model/hub.ts";
import { type Account, fullName, type Pull, type Repo } from "../sandbox/model/types.ts";
import { dataOf, send } from "../scenarios/harness/http.ts";
import type { World } from "../scenarios/harness/world.ts";

const FILES = { "README.md": "# A service\n", ".claude/kotharo.toml": '[autonomy]\nlevel = "balanced"\n' };

/**
 * Makes repos and pull requests straight in the sandbox's memory. The repos share one store of git objects, so that
 * thousands of them cost a few runs of git.
 */
export class Org {
  private readonly hub: Hub;
  private readonly author: Account;
  private readonly template: Repo;
  private readonly commits = new Map<string, string>();

  constructor(private readonly world: World) {
    this.hub = world.hub;
    this.author = found(this.hub.account("writer"));
    this.template = createRepo(this.hub, this.author, "template");
    firstCommit(this.hub, this.template, this.author, FILES);
  }

  /** The app is not installed on them yet. */
  repos(
    count: number,
    fieldsOf: (index: number) => Partial<Repo> = () => ({}),
    owner: Account = found(this.hub.org(ORG)),
  ): Repo[] {
    const { hub, template } = this;
    return Array.from({ length: count }, (_, index) =>
      createRepo(hub, owner, `repo-${hub.repos.size}`, {
        objects: template.objects,
        refs: new Map(template.refs),
        activity: [...template.activity],
        collaborators: new Map([[this.author, "write"]]),
        ...fieldsOf(index),
      }),
    );
  }

  /** With one webhook for them all. */
  install(repos: Repo[]): Repo[] {
    const { hub } = this;
    const [org, admin] = [found(repos[0]).owner, found(hub.account("admin"))];
    const selected = hub.installationOn(org)?.repos;
    if (selected instanceof Set) {
      for (const repo of repos.slice(1)) selected.add(repo);
      install(hub, found(repos[0]), admin);
    } else {
      createInstallation(hub, org, admin, new Set(repos));
    }
    return repos;
  }

  /** Pushes the branch of the repo's next pull request. */
  branch(repo: Repo): void {
    const branch = nextBranch(repo);
    const change = changeOf(repo, branchRef(branch), this.commitOn(this.base, branch));
    applyRefs(this.hub, repo, { account: this.author }, [change]);
  }

  /** The only webhook is `pull_request`. A branch that was not pushed first is just there. */
  open(repo: Repo): Pull {
    const branch = nextBranch(repo);
    repo.refs.set(branchRef(branch), this.commitOn(this.base, branch));
    const ends = { repo, base: repo.defaultBranch, headRepo: repo, branch };
    return openPull(this.hub, { account: this.author }, ends, { title: "Change something" });
  }

  /** Sends `push`, `check_suite` and `pull_request`. */
  push(pull: Pull, head = this.commitOn(pull.head, pull.branch)): void {
    applyRefs(this.hub, pull.repo, { account: this.author }, [changeOf(pull.repo, branchRef(pull.branch), head)]);
  }

  async comment({ repo, number }: Pull, body: string): Promise<void> {
    const url = `${this.hub.url}/repos/${fullName(repo)}/issues/${number}/comments`;
    dataOf(await send("POST", url, { body }, this.world.tokens.admin), "A comment");
  }

  approve(pull: Pull): Promise<void> {
    return this.comment(pull, `/kotharo approve ${pull.head.slice(0, 12)}`);
  }

  /** Of the app's latest check on the head. */
  conclusionOf({ repo, head }: Pull): string | null | undefined {
    return repo.suites.get(head)?.flatMap(latestRuns)[0]?.conclusion;
  }

  /** A commit that changes three files. Its diff is worked out now, and not while the app waits for it. */
  commitOn(parent: string, branch: string): string {
    const { hub, template } = this;
    const text = `${branch} after ${parent}\n`;
    const files = { "src/service.ts": text, "src/routes.ts": text, "test/service.test.ts": text };
    const sha = this.commits.get(text) ?? commitFiles(hub, template, this.author, parent, files, "Change something");
    this.commits.set(text, sha);
    diff(template.objects, this.base, sha);
    return sha;
  }

  private get base(): string {
    return found(this.template.refs.get(branchRef(this.template.defaultBranch)));
  }
}

function nextBranch(repo: Repo): string {
  return `change-${repo.lastNumber + 1}`;
}
