import { isSameSwap, NO_SHA, type RefSwap } from "../../core/refs.ts";
import { at } from "../../github/address.ts";
import { describeError } from "../../github/errors.ts";
import { listMoves } from "../../github/ref-history.ts";
import { isRuleRefusal, putRef, readObject, readRef, swapRefs } from "../../github/refs.ts";
import { readTipByRest, writeRefByRest } from "../../github/rest-refs.ts";
import { Differs, mustFail, mustPass, type Probe, protectedChanges, refusalOf } from "./probe.ts";
import type { Scratch } from "./scratch.ts";

/** A workflow that can never start here: it runs only by hand, and only from a default branch. */
const WORKFLOW = "on: workflow_dispatch\njobs:\n  none:\n    runs-on: ubuntu-latest\n    steps:\n      - run: 'true'\n";

export const swapsBypass: Probe = {
  assumption: "updateRefs honours the app's bypass",
  affects: "approved force-pushes, deletions and tag moves, which are no longer atomic",
  needs: "rulesets",
  async run(scratch) {
    for (const [what, swap] of await protectedChanges(scratch, "swap")) await trySwap(scratch, what, swap);
  },
};

export const swapsWorkflows: Probe = {
  assumption: "updateRefs takes a commit that changes workflow files",
  affects: "approved force-pushes and restores that change .github/workflows",
  async run(scratch) {
    if (scratch.target.hasRulesets) await scratch.protect();
    const { base } = await scratch.commits();
    const what = "a force-push with a new workflow file";
    const files = { ".github/workflows/kotharo-selftest.yml": WORKFLOW };
    const to = await mustPass("to make a commit with a workflow file", scratch.commit(files));
    await trySwap(scratch, what, { ref: await scratch.branch("workflow"), from: base, to });
  },
};

export const restBypasses: Probe = {
  assumption: "The REST ref calls honour the app's bypass",
  affects: "approved ref changes, but only if updateRefs does not bypass either: then none can be carried out",
  needs: "rulesets",
  async run(scratch, { api, repo }) {
    for (const [what, swap] of await protectedChanges(scratch, "rest"))
      await mustPass(what, writeRefByRest(api, repo, swap));
  },
};

export const swapsCompare: Probe = {
  assumption: "updateRefs changes no ref if one of them has moved",
  affects: "approved ref changes, which could overwrite a newer push or be made in part",
  async run(scratch, { api, repo }) {
    const { base, ahead, other } = await scratch.commits();
    // Both are fast-forwards, so that no ruleset has a reason to refuse.
    const current = { ref: await scratch.branch("current"), from: base, to: ahead };
    const stale = { ref: await scratch.branch("stale"), from: other, to: ahead };
    const refusal = await mustFail(
      "a change from a tip that the ref was not at",
      swapRefs(api, repo, [current, stale]),
    );
    if ((await readTipByRest(api, repo, current.ref)) !== base)
      throw new Differs("It refused one change and made the other");
    if (isRuleRefusal(refusal)) throw new Differs(`Its refusal reads like a ruleset's: ${describeError(refusal)}`);
    // Without this, an `updateRefs` that refuses everything would pass, and so would a read that lags.
    const alone = await refusalOf(swapRefs(api, repo, [current]));
    if (alone) throw new Error(`GitHub also refuses a change from the right tip: ${describeError(alone)}`);
    return `GitHub says: ${describeError(refusal)}`;
  },
};

export const backupsComeBack: Probe = {
  assumption: "A deleted branch comes back from a ref under refs/kotharo/",
  affects: "backups and /kotharo restore, and kotharo ask with commits that GitHub lacks",
  async run(scratch) {
    const sha = await scratch.commit({ "selftest.txt": "held by its backup alone\n" });
    await restoreFromBackup(scratch, scratch.ref("refs/heads/", "restored"), "branch-backup", sha);
  },
};

export const annotatedTagsComeBack: Probe = {
  assumption: "An annotated tag comes back with its message",
  affects: "/kotharo restore of a tag, which would lose its message and signature",
  async run(scratch, { api, repo }) {
    const { base } = await scratch.commits();
    const tag = { tag: `${scratch.prefix}annotated`, message: "Kotharo self-test\n", object: base };
    const { sha } = (await api.rest.git.createTag({ ...at(repo), ...tag, type: "commit" })).data;
    await restoreFromBackup(scratch, scratch.ref("refs/tags/", "annotated"), "tag-backup", sha);
    if ((await readObject(api, repo, sha))?.commit !== base) throw new Differs("The tag does not lead to its commit");
  },
};

export const readsKeepUp: Probe = {
  assumption: "Reads show a push within the time that the app waits for one",
  affects: "requests made by a push, which could be dropped or be called out of date",
  async run(scratch, { api, repo }) {
    const { ref, to } = await fastForward(scratch, "lag");
    const start = Date.now();
    let reads = 0;
    const isShown = await scratch.eventually(async () => {
      reads++;
      return (await readRef(api, repo, ref)) === to;
    });
    if (!isShown) throw new Differs(`A read still showed the old tip after ${seconds(scratch.patienceMs)}`);
    const took = reads === 1 ? "The first read did" : `It took ${seconds(Date.now() - start)}`;
    return `${took}. Comments and pull requests may lag more, and are not tried`;
  },
};

export const activityNamesApp: Probe = {
  assumption: "A branch's activity lists the app's push, with both tips",
  affects: "catching up after a crash or a lost webhook: the app could report its own change as a breach",
  async run(scratch, { api, repo, app }) {
    const swap = await fastForward(scratch, "activity");
    const start = Date.now();
    const isListed = await scratch.eventually(async () =>
      (await listMoves(api, repo, swap.ref)).some(
        (move) => isSameSwap(move, swap) && move.by?.login === `${app.slug}[bot]`,
      ),
    );
    if (!isListed) throw new Differs(`After ${seconds(scratch.patienceMs)} it listed no such push by ${app.slug}[bot]`);
    return `It took ${seconds(Date.now() - start)}`;
  },
};

async function trySwap(scratch: Scratch, what: string, swap: RefSwap): Promise<void> {
  const { api, repo } = scratch.target;
  const refusal = await refusalOf(swapRefs(api, repo, [swap]));
  if (refusal) {
    const route = isRuleRefusal(refusal)
      ? "The app knows this refusal, and then writes by REST"
      : "The app does not know this refusal, so it cannot carry out such a request";
    throw new Differs(`GitHub refused ${what}: ${describeError(refusal).replace(/\.$/, "")}. ${route}`);
  }
  if (!(await scratch.reaches(swap.ref, swap.to))) throw new Differs(`GitHub accepted ${what}, and did not make it`);
}

/** Makes a ref, saves its tip as the app does, deletes it, and makes it again from what the backup holds. */
async function restoreFromBackup(scratch: Scratch, ref: string, backupName: string, sha: string): Promise<void> {
  const { api, repo } = scratch.target;
  const backup = scratch.ref("refs/", backupName);
  const steps: [string, string, string, () => Promise<void>][] = [
    ["to make the ref", ref, sha, () => writeRefByRest(api, repo, { ref, from: NO_SHA, to: sha })],
    ["to save the backup", backup, sha, () => putRef(api, repo, backup, sha)],
    ["to delete the ref", ref, NO_SHA, () => swapEitherWay(scratch, { ref, from: sha, to: NO_SHA })],
    ["to restore the ref", ref, sha, () => swapEitherWay(scratch, { ref, from: NO_SHA, to: sha })],
  ];
  for (const [what, changed, tip, write] of steps) {
    await mustPass(what, write());
    if (!(await scratch.reaches(changed, tip))) throw new Differs(`Asked ${what}, GitHub left it at another object`);
  }
}

/** By `updateRefs`, or else by REST. Other probes report which of the two works. */
async function swapEitherWay({ target: { api, repo } }: Scratch, swap: RefSwap): Promise<void> {
  if (await refusalOf(swapRefs(api, repo, [swap]))) await writeRefByRest(api, repo, swap);
}

async function fastForward(scratch: Scratch, name: string): Promise<RefSwap> {
  const { base, ahead } = await scratch.commits();
  const swap = { ref: await scratch.branch(name), from: base, to: ahead };
  await swapEitherWay(scratch, swap);
  return swap;
}

function seconds(ms: number): string {
  return `${(ms / 1000).toFixed(1)} s`;
}
