import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { NO_SHA, SELFTEST_PREFIX, shortName } from "../../core/refs.ts";
import { wantedRulesets } from "../../gates/protection/rulesets.ts";
import { at } from "../../github/address.ts";
import { createCommit } from "../../github/create-commit.ts";
import { readTipByRest, writeRefByRest } from "../../github/rest-refs.ts";
import { type Rule, type Ruleset, type SavedRuleset, saveRuleset } from "../../github/rulesets.ts";
import type { Target } from "./connect.ts";
import { type Leftovers, rulesetName } from "./leftovers.ts";

const POLL_MS = 250;

/** The commits of one run. They share no history with the repo's, so they hold none of its code and start no CI. */
export interface Commits {
  base: string;
  /** A child of `base`. */
  ahead: string;
  /** Unrelated to both, so moving a ref here is a force-push. */
  other: string;
}

/** One run's corner of the repo. Probes name every ref and ruleset through it, so that all of them get removed. */
export class Scratch {
  readonly id = randomBytes(4).toString("hex");
  readonly prefix = `${SELFTEST_PREFIX}${this.id}/`;
  readonly made: Leftovers = { refs: new Set(), rulesets: new Map() };
  /** Numbers the rulesets, since GitHub demands distinct names. */
  #rulesetsSent = 0;
  #commits?: Promise<Commits>;
  #protection?: Promise<void>;

  /** `patienceMs` is how long a read may lag behind a write. */
  constructor(
    readonly target: Target,
    readonly patienceMs: number,
    private readonly signal: AbortSignal,
  ) {}

  /** The full name of a ref of this run. `name` has only letters and hyphens. */
  ref(space: "refs/heads/" | "refs/tags/" | "refs/", name: string): string {
    const ref = space + this.prefix + name;
    this.made.refs.add(ref);
    return ref;
  }

  /** Makes a branch at `base`. Once `protect` has run, one whose name starts with `main-` has the merge rules. */
  branch(name: string): Promise<string> {
    return this.#create(this.ref("refs/heads/", name));
  }

  /** Makes a plain tag at `base`. */
  tag(name: string): Promise<string> {
    return this.#create(this.ref("refs/tags/", name));
  }

  commit(files: Record<string, string>, parent?: string): Promise<string> {
    const { api, repo } = this.target;
    return createCommit(api, repo, { parent, message: `Kotharo self-test ${this.id}`, files });
  }

  commits(): Promise<Commits> {
    this.#commits ??= this.commit({ "selftest.txt": "base\n" }).then(async (base) => ({
      base,
      ahead: await this.commit({ "selftest.txt": "ahead\n" }, base),
      other: await this.commit({ "selftest.txt": "other\n" }),
    }));
    return this.#commits;
  }

  /** The rulesets that the app would give a repo whose long-lived branches are this run's `main-*`. */
  appRulesets(): Ruleset[] {
    const patterns = [`${this.prefix}main-*`];
    return wantedRulesets({ appId: this.target.app.id, patterns, exempt: [], exemptRefs: [] });
  }

  /** Puts the app's rulesets in force on this run's refs, and on no others. */
  protect(): Promise<void> {
    this.#protection ??= (async () => {
      for (const ruleset of this.appRulesets()) {
        const ownRefs = `refs/${ruleset.target === "tag" ? "tags" : "heads"}/${this.prefix}*`;
        const include = ruleset.include.map((pattern) => (pattern === "~ALL" ? ownRefs : pattern));
        if (include.every((pattern) => pattern.includes(this.prefix))) await this.enforce({ ...ruleset, include });
      }
    })();
    return this.#protection;
  }

  /** Puts a rule that nobody may bypass on one branch, as someone else's ruleset would. */
  async forbid(ref: string, rule: Rule): Promise<string> {
    const ruleset = { name: rule.type, target: "branch", enforcement: "active", exclude: [], bypass: [] };
    return (await this.enforce({ ...ruleset, include: [ref], rules: [rule] })).name;
  }

  /** Saves a ruleset. For one on branches, waits until GitHub applies it; it does not tell that for tags. */
  async enforce(ruleset: Ruleset): Promise<SavedRuleset> {
    const saved = await this.save(ruleset);
    const covered = ruleset.include[0]?.replace("*", "any") ?? "";
    const isInForce = async (): Promise<boolean> => (await this.rulesetsOn(covered)).includes(saved.id);
    if (ruleset.target === "branch" && !(await this.eventually(isInForce))) {
      throw new Error(`GitHub does not apply the ruleset "${saved.name}" to ${shortName(covered)}`);
    }
    return saved;
  }

  /** Saves a ruleset under a name of this run. */
  async save(ruleset: Ruleset): Promise<SavedRuleset> {
    const isConfined = ruleset.include.every((pattern) => shortName(pattern).startsWith(this.prefix));
    if (!isConfined && ruleset.enforcement !== "disabled") throw new Error(`${ruleset.name} would reach other refs`);
    const { api, repo } = this.target;
    const name = rulesetName(this.id, `${++this.#rulesetsSent}, ${ruleset.name.replace(this.prefix, "")}`);
    const saved = await saveRuleset(api, repo, { ...ruleset, name });
    this.made.rulesets.set(saved.id, name);
    return saved;
  }

  /** The ids of the rulesets in force on a branch, whether or not it exists. */
  async rulesetsOn(ref: string): Promise<(number | undefined)[]> {
    const { api, repo } = this.target;
    const rules = await api.rest.paginate(api.rest.repos.getBranchRules, {
      ...at(repo),
      branch: shortName(ref),
      per_page: 100,
    });
    return rules.map(({ ruleset_id }) => ruleset_id);
  }

  /** Whether a ref is at `sha`, or comes to be shown there. */
  reaches(ref: string, sha: string): Promise<boolean> {
    const { api, repo } = this.target;
    return this.eventually(async () => (await readTipByRest(api, repo, ref)) === sha);
  }

  /** Whether a condition comes true within the time that a read may lag. */
  async eventually(condition: () => Promise<boolean>): Promise<boolean> {
    for (const deadline = Date.now() + this.patienceMs; !(await condition()); ) {
      if (Date.now() >= deadline) return false;
      await sleep(Math.min(POLL_MS, this.patienceMs), undefined, { signal: this.signal });
    }
    return true;
  }

  async #create(ref: string): Promise<string> {
    const { api, repo } = this.target;
    const to = (await this.commits()).base;
    await writeRefByRest(api, repo, { ref, from: NO_SHA, to });
    if (!(await this.reaches(ref, to))) throw new Error(`GitHub does not show the new ${ref}`);
    return ref;
  }
}
