import { handoffPath } from "../../core/changes/ticket-key.ts";
import { TerminalError } from "../../core/failures.ts";
import { branchRef, HANDOFF_BRANCH, NO_SHA, shortName } from "../../core/refs.ts";
import { code, count } from "../../core/text.ts";
import type { RepoContext, RepoJob } from "../../engine/context.ts";
import { createCommit } from "../../github/create-commit.ts";
import { readLongFile } from "../../github/files.ts";
import { readRef, swapRefs } from "../../github/refs.ts";
import { listRefsFrom, writeRefByRest } from "../../github/rest-refs.ts";
import { markHandled } from "../../store/inputs.ts";
import { type HandoffLine, linesOfPull, linesOfTicket } from "../shared/handoff-lines.ts";
import { enqueuePulls } from "../shared/merge-requests.ts";
import { wasBypassIgnored } from "../shared/rest-swaps.ts";

/** How many of the latest lines are kept for cards to quote. */
const LINES_KEPT = 20;

/** Adds the waiting lines to the handoff branch in one commit. */
export async function runHandoff(job: RepoJob<HandoffLine>): Promise<void> {
  const { repo, store, inputs } = job;
  if (inputs.length === 0) return;
  const lines = inputs.map(({ data }) => data);
  await append(job, lines);
  await store.transaction(async (session) => {
    for (const line of lines) {
      const ofPull = line.thread ? [linesOfPull(repo.id, line.thread)] : [];
      for (const checkpoint of [linesOfTicket(repo.id, line.ticket), ...ofPull]) {
        await checkpoint.set(session.db, [...((await checkpoint.get(session.db)) ?? []), line].slice(-LINES_KEPT));
      }
    }
    const pulls = lines.flatMap(({ thread }) => (thread ? { thread } : []));
    await enqueuePulls(session, repo, pulls);
    await markHandled(session.db, inputs);
  });
}

// No two lines are the same, so one that is already in its file is from a run that was cut short.
async function append(context: RepoContext, lines: HandoffLine[]): Promise<void> {
  const { api, repo } = context;
  const ref = branchRef(HANDOFF_BRANCH);
  const tip = await readRef(api, repo, ref);
  if (!tip) await checkNameIsFree(context);
  const files: Record<string, string> = {};
  let added = 0;
  for (const ticket of new Set(lines.map((line) => line.ticket))) {
    const path = handoffPath(ticket);
    const text = (tip && (await readLongFile(api, repo, tip, path))) || `# Handoff: ${ticket}\n\n`;
    const present = new Set(text.split(/\r?\n/));
    const missing = lines
      .filter((one) => one.ticket === ticket && !present.has(one.line))
      .map(({ line }) => `${line}\n`);
    if (missing.length > 0) files[path] = `${text}${text.endsWith("\n") ? "" : "\n"}${missing.join("")}`;
    added += missing.length;
  }
  if (added === 0) return;
  const message = `Log ${count(added, "action")} that ran unasked`;
  const swap = { ref, from: tip ?? NO_SHA, to: await createCommit(api, repo, { parent: tip, message, files }) };
  await swapRefs(api, repo, [swap]).catch(async (error: unknown) => {
    if (!(await wasBypassIgnored(context, error, [swap]))) throw error;
    // A fast-forward cannot overwrite anything.
    await writeRefByRest(api, repo, swap, false);
  });
}

/** Git cannot have both a branch `a` and a branch `a/b`. */
async function checkNameIsFree({ api, repo }: RepoContext): Promise<void> {
  const branches = (await listRefsFrom(api, repo, branchRef("kotharo"))).map(shortName);
  const clash = branches.find((name) => HANDOFF_BRANCH.startsWith(`${name}/`) || name.startsWith(`${HANDOFF_BRANCH}/`));
  if (!clash) return;
  throw new TerminalError(
    `Git cannot make ${code(HANDOFF_BRANCH)} beside the branch named ${code(clash)}. Have that branch deleted.`,
  );
}
