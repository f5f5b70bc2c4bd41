import { applyRefs, changeOf } from "../../sandbox/actions/refs.ts";
import { refsUnder, resolveCommit } from "../../sandbox/git/names.ts";
import { NO_SHA } from "../../sandbox/git/objects.ts";
import { entryAt, type FileEdits } from "../../sandbox/git/trees.ts";
import { owner } from "../../sandbox/model/cast.ts";
import { found } from "../../sandbox/model/errors.ts";
import { fullName, type Repo } from "../../sandbox/model/types.ts";
import { Actor, fullRef, numberOf, type TestPull, type Thread } from "./actor.ts";
import type { Json } from "./http.ts";
import type { World } from "./world.ts";

/** A repo, the people who act in it, and what can be seen there. */
export class TestRepo {
  /** The sandbox's own record of it. */
  readonly state: Repo;
  readonly admin: Actor;
  readonly maintainer: Actor;
  readonly writer: Actor;
  readonly writer2: Actor;
  readonly reader: Actor;
  readonly stranger: Actor;
  readonly agentBot: Actor;
  readonly writerViaAgent: Actor;

  constructor(
    readonly world: World,
    readonly id: number,
  ) {
    const actor = (name: string): Actor => this.as(found(world.tokens[name]));
    this.state = found(world.hub.repos.get(id));
    this.admin = actor("admin");
    this.maintainer = actor("maintainer");
    this.writer = actor("writer");
    this.writer2 = actor("writer2");
    this.reader = actor("reader");
    this.stranger = actor("stranger");
    this.agentBot = actor("agent-bot");
    this.writerViaAgent = actor("writer-via-agent");
  }

  get name(): string {
    return this.state.name;
  }

  get fullName(): string {
    return fullName(this.state);
  }

  get url(): string {
    return `${this.world.api}/${this.fullName}.git`;
  }

  as(token: string): Actor {
    return new Actor(this, token);
  }

  /** Another app with write access, such as `dependabot`. */
  async bot(slug: string): Promise<Actor> {
    return this.as((await this.world.control("POST", "accounts", { login: slug, type: "Bot" })).token);
  }

  control(action: string, body?: unknown): Promise<Json> {
    return this.world.step(() =>
      this.world.control("POST", `repos/${encodeURIComponent(this.fullName)}/${action}`, body),
    );
  }

  async appComments(thread: Thread): Promise<Json[]> {
    const comments = await this.admin.list(`issues/${numberOf(thread)}/comments`);
    return comments.filter(({ user }) => user.id === this.world.hub.app.bot.id);
  }

  async card(thread: Thread): Promise<string> {
    return (await this.appComments(thread))[0]?.body ?? "";
  }

  async replies(thread: Thread): Promise<string[]> {
    return (await this.appComments(thread)).slice(1).map(({ body }) => body);
  }

  /** The app's latest run of each name, newest first. */
  async checks(target: TestPull | string): Promise<Json[]> {
    const sha = typeof target === "string" ? target : target.head;
    const path = `commits/${sha}/check-runs?per_page=100&app_id=${this.world.hub.app.id}`;
    return (await this.admin.ok("GET", path)).check_runs;
  }

  async check(target: TestPull | string, name?: string): Promise<Json> {
    return (await this.checks(target)).find((run) => !name || run.name === name);
  }

  tip(branch: string): string | undefined {
    return this.state.refs.get(fullRef(branch));
  }

  refs(prefix = "refs/"): Record<string, string> {
    return Object.fromEntries(refsUnder(this.state, prefix));
  }

  file(path: string, ref = "HEAD"): string | undefined {
    const commit = resolveCommit(this.state, ref);
    const entry = commit && entryAt(this.state.objects, commit, path);
    return entry ? this.state.objects.read(entry.sha).data.toString() : undefined;
  }

  /** Oldest first, without pull requests. */
  async issues(): Promise<Json[]> {
    return (await this.admin.list("issues?state=all&direction=asc")).filter((issue) => !issue.pull_request);
  }

  async rulesets(): Promise<Json[]> {
    return Promise.all((await this.admin.list("rulesets")).map(({ id }) => this.admin.ok("GET", `rulesets/${id}`)));
  }

  /** Moves a ref as the admin, past every ruleset. */
  seed(branch: string, to: FileEdits | string | null): Promise<string> {
    const { hub } = this.world;
    const sha = typeof to === "string" ? to : to ? this.admin.commit(to, { on: this.tip(branch) }) : NO_SHA;
    return this.world.step(() => {
      applyRefs(hub, this.state, owner(hub), [changeOf(this.state, fullRef(branch), sha)]);
      return sha;
    });
  }

  /** Gets files onto a branch the proper way. */
  async land(files: FileEdits, base?: string): Promise<string> {
    const pull = await this.writer.openPull({ files, base });
    await this.admin.comment(pull, "/kotharo approve all");
    return (await this.admin.ok("PUT", `pulls/${pull.number}/merge`)).sha;
  }

  async ledger(): Promise<Json[]> {
    return (await this.world.ledger()).filter((row) => row.repo === this.fullName);
  }
}
