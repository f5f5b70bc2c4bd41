import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { GIT_ENV } from "../../sandbox/git/run.ts";
import type { Account } from "../../sandbox/model/types.ts";
import { emailOf } from "../../sandbox/shapes/accounts.ts";
import { run } from "./http.ts";
import type { TestRepo } from "./repo.ts";

export interface GitResult {
  ok: boolean;
  output: string;
}

/** Someone's own copy of a repo. It borrows the sandbox's objects, so any commit can be pushed without a fetch. */
export class Clone {
  readonly dir: string;

  constructor(repo: TestRepo, account: Account, token: string) {
    this.dir = mkdtempSync(join(repo.world.hub.dir, "clone-"));
    const git = join(this.dir, ".git");
    for (const folder of ["objects/info", "refs"]) mkdirSync(join(git, folder), { recursive: true });
    writeFileSync(join(git, "HEAD"), `ref: refs/heads/${repo.state.defaultBranch}\n`);
    writeFileSync(join(git, "objects/info/alternates"), `${join(repo.state.dir, "objects")}\n`);
    writeFileSync(
      join(git, "config"),
      `[user]
        name = ${account.login}
        email = ${emailOf(account)}
      [http]
        extraHeader = Authorization: Basic ${btoa(`x-access-token:${token}`)}
      [remote "origin"]
        url = ${repo.url}
        fetch = +refs/heads/*:refs/remotes/origin/*\n`,
    );
  }

  async git(...args: string[]): Promise<GitResult> {
    const { code, stdout, stderr } = await run("git", args, { cwd: this.dir, env: GIT_ENV });
    return { ok: code === 0, output: stdout + stderr };
  }
}
