import type { Person } from "../../approval/person.ts";
import { ensureIssue, NoThread } from "../../jobs/app-issue.ts";
import { isObserved, note, type PolicyContext } from "../../jobs/context.ts";
import { notify } from "../../jobs/notify.ts";
import { ofRepo, send } from "../../jobs/subjects.ts";
import type { Action } from "../../policy/actions.ts";
import { hasEntry } from "../../store/ledger.ts";
import { fullName } from "../../store/repos.ts";
import { code, paragraphs } from "../../views/text.ts";

export interface Breach {
  /** Unique within the repo. A breach is reported once for each key. */
  key: string;
  action: Action;
  by?: Person;
  sha?: string | null;
  /** One line of Markdown: who did what. */
  text: string;
  /** Markdown for the comment alone, such as how to undo it. */
  advice?: string;
}

const BREACH_ISSUE = {
  title: "Kotharo: changes that landed without a yes",
  body: paragraphs(
    "Each comment below reports a breach: something that needs a yes, and happened without one.",
    "That is possible on a GitHub plan without rulesets or deployment protection rules, while an admin has one switched off, and through a new long-lived branch. Kotharo undoes nothing unasked. Where a breach can be undone, its comment says how.",
    "Close this issue once you have looked into them. The next breach reopens it.",
  ),
};

/** Records a breach and tells people of it. In an observed repo it only records. */
export async function reportBreach(job: PolicyContext, breach: Breach): Promise<void> {
  const { store, repo } = job;
  const key = `breach:${repo.id}:${breach.key}`;
  const entry = { key, action: breach.action, actor: breach.by, sha: breach.sha, detail: breach.text };
  if (isObserved(job)) {
    await note(job, store.db, { ...entry, event: "observed" });
    return;
  }
  if (await hasEntry(store.db, key)) return;

  const thread = await ensureIssue(job, "breaches", BREACH_ISSUE).catch((error: unknown) => {
    if (error instanceof NoThread) return undefined;
    throw error;
  });
  await store.transaction(async (session) => {
    if (!(await note(job, session.db, { ...entry, event: "breach", thread }))) return;
    const body = paragraphs(`### 🚨 Breach: ${code(breach.action)} without a yes`, breach.text, breach.advice);
    if (thread) await send(session, ofRepo("thread", repo, thread), key, { kind: "reply", body });
    const url = `${job.github.webUrl}/${fullName(repo)}${thread ? `/issues/${thread}` : ""}`;
    await notify(job, session, key, { text: `Breach in ${code(fullName(repo))}: ${breach.text}`, url });
  });
}
