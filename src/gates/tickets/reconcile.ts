import { isOpen } from "../../core/approval/request.ts";
import { isCodingAgent, isCodingAgentApp } from "../../core/policy/match.ts";
import { isObserved, type PolicyJob, type RepoJob, recordInLedger } from "../../engine/context.ts";
import { readPolicy, rememberedPolicy } from "../../engine/policy/load.ts";
import { enqueueRequests } from "../../engine/rejudge.ts";
import { ownLogin } from "../../github/api.ts";
import { markHandled, type StoredInput } from "../../store/inputs.ts";
import type { Session } from "../../store/store.ts";
import { reportBreach } from "../shared/reports/breach.ts";
import { subjectOf, type TicketChange, ticketHistory, ticketRequests } from "./changes.ts";
import type { TicketInput } from "./inputs.ts";
import { changeText } from "./view.ts";

type NewChange = Omit<TicketChange, "seq">;

/** Keeps what was done to one issue, and asks about what an agent did. A person's edit costs no call. */
export async function runTicket(repoJob: RepoJob<TicketInput>): Promise<void> {
  const { store, repo } = repoJob;
  const policy = (await rememberedPolicy(store.db, repo)) ?? (await readPolicy(repoJob)).policy;
  const job = { ...repoJob, policy };
  const seen: NewChange[] = [];
  for (const input of job.inputs) seen.push(...(await classify(job, input)));
  await store.transaction(async (session) => {
    await updateHistory(job, session, seen);
    await markHandled(session.db, job.inputs);
  });
}

/** Marks a change as an agent's or a person's. Drops the app's own, and those that can only be recorded. */
async function classify(job: PolicyJob<TicketInput>, { key, data }: StoredInput<TicketInput>): Promise<NewChange[]> {
  const { kind: _, ...change } = data;
  const { by, viaApp } = change;
  if (by.bot && by.login === (await ownLogin(job.github))) return [];
  const agent = isCodingAgent(job.policy, by) || (viaApp !== undefined && isCodingAgentApp(viaApp));
  if (!agent) return [{ ...change, agent }];

  const thread = Number(job.subject.part);
  const text = `In #${thread}, ${changeText(change)}.`;
  if (isObserved(job)) {
    const entry = { key: `ticket:${key}`, action: "change-ticket", thread, actor: by, detail: text };
    await recordInLedger(job, job.store.db, { ...entry, event: "observed" });
    return [];
  }
  if (change.field !== "removed") return [{ ...change, agent }];
  const advice = "The issue is no longer in this repo, so Kotharo can neither ask there nor undo it.";
  await reportBreach(job, { key: `ticket:${thread}:removed`, action: "change-ticket", by, text, advice });
  return [];
}

async function updateHistory(job: PolicyJob<TicketInput>, session: Session, seen: NewChange[]): Promise<void> {
  const { db } = session;
  const { repo } = job;
  const thread = Number(job.subject.part);
  const checkpoint = ticketHistory(repo.id, thread);
  const history = await checkpoint.get(db);
  if (!history && !seen.some(({ agent }) => agent)) return;

  let request = history?.requestId ? await ticketRequests.find(db, history.requestId) : undefined;
  const answered = request && !isOpen(request.state) ? request.facts.upTo : 0;
  let lastSeq = history?.lastSeq ?? 0;
  const all = [...(history?.changes ?? []), ...seen.map((change) => ({ ...change, seq: ++lastSeq }))];
  const lastOfOthers = new Map(all.filter(({ agent }) => !agent).map((change) => [subjectOf(change), change]));
  const changes = all.filter((change) =>
    change.agent ? change.seq > answered : lastOfOthers.get(subjectOf(change)) === change,
  );
  const first = changes.find(({ agent }) => agent);
  if (!first) return checkpoint.set(db, { lastSeq, changes: [] });

  const isNew = !request || !isOpen(request.state);
  if (!request || isNew) {
    const draft = { repoId: repo.id, thread, sha: null, createdAt: job.api.now() };
    // If the request ends before its first reading, all changes so far count as answered.
    const facts = { upTo: lastSeq };
    // `seq` starts again once an old history has been pruned.
    request = await ticketRequests.add(db, { ...draft, key: `${thread}:${first.seq}:${first.at}`, facts });
  }
  await checkpoint.set(db, { lastSeq, requestId: request.id, changes });
  if (isNew || seen.some(({ agent }) => agent)) await enqueueRequests(session, repo.installationId, [request]);
}
