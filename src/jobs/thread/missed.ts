import { commandInputs, commandSource } from "../../commands/inputs.ts";
import { parseCommands } from "../../commands/parse.ts";
import { wasWrittenViaApp } from "../../github/comments.ts";
import { addInput, hasInput, pendingInputs } from "../../store/inputs.ts";
import { subjectKey } from "../subjects.ts";
import type { ThreadJob } from "./job.ts";

/** Takes up the commands whose webhooks are late or lost. What an edited comment first said cannot be known. */
export async function findMissedCommands(job: ThreadJob): Promise<void> {
  const { db } = job.store;
  const subject = subjectKey(job.subject);
  let found = false;
  for (const comment of job.thread.comments) {
    if (comment.id <= job.memory.cursor || comment.ours) continue;
    const parsed = parseCommands(comment.body);
    if (!("why" in parsed) && parsed.length === 0) continue;
    found = true;
    if (comment.edited || (await hasInput(db, subject, commandSource(comment.id, 0)))) continue;

    const viaApp = await wasWrittenViaApp(job.api, job.repo, comment.id);
    await job.store.transaction(async (session) => {
      for (const input of commandInputs(comment, parsed, viaApp ?? true))
        await addInput(session.db, subject, input.attempt.source, input);
    });
  }
  if (!found) return;

  // An input that came in after the thread was read waits for the next reading, unless this one saw its comment.
  const [known, seen] = [new Set(job.inputs.map(({ id }) => id)), new Set(job.thread.comments.map(({ id }) => id))];
  const pending: ThreadJob["inputs"] = await pendingInputs(db, subject);
  job.inputs = pending.filter(({ id, data }) => known.has(id) || (data.kind === "command" && seen.has(data.order[0])));
}
