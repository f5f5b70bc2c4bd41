import { commitsOf, forkPoint } from "../sandbox/actions/pull-facts.ts";
import { changedPaths } from "../sandbox/git/diff.ts";
import { ancestry } from "../sandbox/git/history.ts";
import { NO_SHA } from "../sandbox/git/objects.ts";
import { roleOf } from "../sandbox/model/access.ts";
import { deploysOf } from "../sandbox/model/deploys.ts";
import { type Account, pullsOf } from "../sandbox/model/types.ts";
import type { Json } from "../scenarios/harness/http.ts";
import type { TestRepo } from "../scenarios/harness/repo.ts";
import { doorsOf } from "./doors.ts";
import {
  type Change,
  type Deployment,
  type Group,
  isLongLived,
  type Moment,
  type Move,
  type Press,
  type Pull,
} from "./model/moment.ts";
import { meaningOf, SETTINGS_FILE } from "./settings.ts";

const HANDOFF = "kotharo/handoff";

/** Notes what one repo looks like after every call that changes it, whatever becomes of the webhook. */
export class Observer {
  readonly moments: Moment[] = [];
  lossy = false;
  private pending?: { moves: Move[]; press?: Press };

  constructor(private readonly repo: TestRepo) {}

  get now(): Moment {
    return this.moments[this.moments.length - 1];
  }

  heard(event: string, sender: Account, payload: Json): void {
    // A call is synchronous in the sandbox, so a microtask sees all of it and nothing of the next.
    if (!this.pending) queueMicrotask(() => this.look());
    this.pending ??= { moves: [] };
    if (event === "push") {
      const [from, to] = [payload.before, payload.after].map((sha) => (sha === NO_SHA ? "" : sha));
      const destroys = payload.forced || payload.deleted || (payload.ref.startsWith("refs/tags/") && !payload.created);
      const changes = isLongLived(payload.ref) && to ? this.changes(from || undefined, to) : [];
      this.pending.moves.push({ ref: payload.ref, from, to, by: sender.login, destroys, changes });
    } else if (payload.action === "requested_action") {
      this.pending.press = {
        by: sender.login,
        button: payload.requested_action.identifier,
        check: payload.check_run.id,
      };
    }
  }

  look(known: Pick<Moment, "mark" | "swept" | "database" | "form"> = {}): void {
    const { state, world } = this.repo;
    const { hub } = world;
    this.moments.push({
      ...(this.pending ?? { moves: [] }),
      at: hub.now(),
      ...known,
      lossy: this.lossy,
      lagMs: hub.faults.now.readLagMs,
      settings: meaningOf(this.repo.file(SETTINGS_FILE)),
      roles: Object.fromEntries(hub.accounts.map((account) => [account.login, roleOf(state, account)])),
      refs: Object.fromEntries(state.refs),
      pulls: this.pulls(),
      groups: this.groups(),
      comments: [...state.issues.values()].flatMap(({ number: thread, comments }) =>
        comments.map(({ id, user, viaApp, body, edited }) => {
          return { id, thread, by: user.login, viaApp: Boolean(viaApp), body, edited: Boolean(edited) };
        }),
      ),
      reviews: pullsOf(state).flatMap(({ number: thread, reviews }) =>
        reviews.map(({ id, user, state }) => ({ id, thread, by: user.login, state })),
      ),
      checks: [...state.suites.values()]
        .flatMap((suites) => suites.flatMap(({ app, runs }) => (app === hub.app ? runs : [])))
        .map(({ id, suite, name, conclusion }) => ({ id, sha: suite.sha, name, conclusion }))
        .sort((one, other) => one.id - other.id),
      deployments: this.deployments(),
      handoff: this.handoff(),
      doors: known.mark === "synced" ? doorsOf(this.repo) : [],
    });
    this.pending = undefined;
  }

  private pulls(): Pull[] {
    const { state } = this.repo;
    return pullsOf(state).map((pull) => ({
      number: pull.number,
      state: pull.merged ? "merged" : pull.state,
      author: pull.user.login,
      pushers: state.activity.filter(({ ref }) => ref === `refs/heads/${pull.branch}`).map(({ by }) => by.login),
      head: pull.head,
      base: pull.base,
      labels: pull.labels.map(({ name }) => name).filter((name) => name.startsWith("risk:")),
      commits: pull.state === "open" ? commitsOf(pull) : [],
      changes: pull.state === "open" ? this.changes(forkPoint(pull), pull.head) : [],
      files: pull.state === "open" ? this.changes(undefined, pull.head) : undefined,
      mergedAs: pull.merged?.sha,
    }));
  }

  private groups(): Group[] {
    const entries = this.repo.state.queue.flatMap(({ group, pull: { number, head, base } }) =>
      group ? [{ id: group.sha, number, head, base, changes: this.changes(group.baseSha, group.sha) }] : [],
    );
    return entries.map(({ id }, index) => ({ id, pulls: entries.slice(0, index + 1) }));
  }

  private changes(start: string | undefined, end: string): Change[] {
    const { objects } = this.repo.state;
    return objects.memo(`observed ${start} ${end}`, () =>
      changedPaths(objects, start, end).map(({ path, before, after }) => {
        return { path, from: before?.sha ?? "", to: after?.sha ?? "" };
      }),
    );
  }

  /** A job that is run again forgets its earlier deployment, so the statuses tell what became of each. */
  private deployments(): Deployment[] {
    const { state, world } = this.repo;
    const { objects } = state;
    return deploysOf(world.hub, state).deployments.map(({ id, run, environment, sha, creator, statuses }) => {
      const has = (wanted: string) => statuses.some(({ state }) => state === wanted);
      const state = has("in_progress") ? "approved" : has("failure") ? "rejected" : "waiting";
      return {
        id,
        run: run?.id ?? 0,
        environment,
        sha,
        commits: [...ancestry(objects, sha)],
        by: creator.login,
        state,
      };
    });
  }

  private handoff(): string[] {
    const tip = this.repo.tip(HANDOFF);
    return tip ? this.repo.state.objects.memo(`observed handoff ${tip}`, () => this.readHandoff()) : [];
  }

  private readHandoff(): string[] {
    const keys = ["unticketed", ...pullsOf(this.repo.state).map(({ number }) => `pr-${number}`)];
    const lines = keys.flatMap((key) => this.repo.file(`docs/work/${key}/handoff.md`, HANDOFF)?.split("\n") ?? []);
    return lines.filter((line) => line.startsWith("- "));
  }
}
