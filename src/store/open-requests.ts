import { Answer, OPEN_STATES } from "../core/approval/request.ts";
import { readJson } from "./json.ts";
import type { Db } from "./store.ts";

export interface RequestSummary {
  id: string;
  repoId: number;
  thread?: number;
  gate: string;
  createdAt: number;
  /** Whether it is approved or allowed, or someone's yes to it still stands. */
  hasYes: boolean;
}

const SAYS = Answer.pick({ says: true });

/** The open requests of an installation's active repos, or of one of them. */
export async function openRequestsOf(db: Db, installationId: number, repoId?: number): Promise<RequestSummary[]> {
  const open = db
    .selectFrom("requests")
    .innerJoin("repos", "repos.id", "requests.repo_id")
    .where("repos.installation_id", "=", installationId)
    .where("repos.active", "=", 1)
    .where("requests.state", "in", OPEN_STATES)
    .$if(repoId !== undefined, (query) => query.where("requests.repo_id", "=", repoId ?? 0));
  const answers = await open
    .innerJoin("answers", "answers.request_id", "requests.id")
    .where("answers.withdrawn", "is", null)
    .select(["requests.id", "answers.data"])
    .execute();
  const withYes = new Set(
    answers.filter(({ data }) => readJson(SAYS, data, "answer").says === "yes").map(({ id }) => id),
  );
  const rows = await open.select(["requests.id", "repo_id", "thread", "gate", "state", "created_at"]).execute();
  return rows.map(({ id, repo_id, thread, gate, state, created_at }) => ({
    id,
    repoId: repo_id,
    thread: thread || undefined,
    gate,
    createdAt: created_at,
    hasYes: state === "approved" || state === "allowed" || withYes.has(id),
  }));
}

const BY = Answer.pick({ by: true });

/** The open requests, in any repo, on which an answer by this person stands. */
export async function openRequestsAnsweredBy(
  db: Db,
  userId: number,
): Promise<(Pick<RequestSummary, "id" | "repoId" | "thread"> & { installationId: number })[]> {
  const rows = await db
    .selectFrom("requests")
    .innerJoin("repos", "repos.id", "requests.repo_id")
    .innerJoin("answers", "answers.request_id", "requests.id")
    .where("requests.state", "in", OPEN_STATES)
    .where("answers.withdrawn", "is", null)
    .select(["requests.id", "repo_id as repoId", "thread", "installation_id as installationId", "answers.data"])
    .orderBy("requests.id")
    .execute();
  return rows
    .filter(({ data }) => readJson(BY, data, "answer").by.id === userId)
    .map(({ id, repoId, thread, installationId }) => ({ id, repoId, thread: thread || undefined, installationId }));
}

/** For each of these requests that has left the state `waiting`, a text that changes whenever its verdict does. */
export async function verdictVersions(db: Db, ids: string[]): Promise<Map<string, string>> {
  const rows = await db
    .selectFrom("requests")
    .select(["id", "state", "decision"])
    .where("id", "in", ids)
    .where("state", "<>", "waiting")
    .execute();
  return new Map(rows.map(({ id, state, decision }) => [id, `${state} ${decision}`]));
}
