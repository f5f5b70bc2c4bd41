import { randomUUID } from "node:crypto";
import { z } from "zod";
import { Person } from "../core/approval/person.ts";
import { Attempt } from "../core/approval/request.ts";
import type { Repo } from "../core/repo.ts";
import type { Request } from "../core/request.ts";
import { Review } from "../github/thread.ts";
import type { StoredInput } from "../store/inputs.ts";
import { checkStored } from "../store/json.ts";
import type { Session } from "../store/store.ts";
import { ofRepo, type Subject, type SubjectKind, sendInput } from "./subjects.ts";

// The engine's own subjects, and the inputs that it understands. Features declare theirs in their own folders.

/** An input for a job that several features share. Each feature validates its own kinds with `inputsOf`. */
export const SharedInput = z.looseObject({ kind: z.string() });
export type SharedInput = z.infer<typeof SharedInput>;

/** Asks a job to look for whatever a lost webhook could have changed. */
export const SweepInput = z.object({ kind: z.literal("sweep") });

/** Asks for everything to be read and written again. */
export const RecheckInput = z.object({ kind: z.literal("recheck") });

/** Something changed in the thread, such as a comment that was deleted. */
export const ActivityInput = z.object({ kind: z.literal("activity") });

/** One command of a comment, or why the comment's commands were not read. */
export const CommandInput = z.object({
  kind: z.literal("command"),
  /** The comment's id, then the command's place in it. */
  order: z.tuple([z.number(), z.number()]),
  attempt: Attempt,
  typed: z.union([
    z.object({ name: z.string(), rest: z.string() }),
    z.object({ why: z.string(), meant: z.string().optional() }),
  ]),
});
export type CommandInput = z.infer<typeof CommandInput>;

export const ReviewInput = z.object({
  kind: z.literal("review"),
  review: Review,
  /** True if it was found by reading the thread, and did not come by webhook. */
  found: z.boolean().optional(),
});
export type ReviewInput = z.infer<typeof ReviewInput>;

/** A press of a check's button, or an answer from the web page. */
export const ClickInput = z.object({
  kind: z.literal("click"),
  says: z.enum(["yes", "no", "revoke"]),
  attempt: Attempt,
  requestId: z.string(),
  /** The token of the view that the person saw. */
  token: z.string(),
  names: z.array(z.string()),
  reason: z.string().optional(),
  /** A yes that was ticked in the Inbox, without opening the request. */
  fromList: z.boolean().optional(),
});
export type ClickInput = z.infer<typeof ClickInput>;

/** An agent takes back a request that it made for this person. */
export const WithdrawInput = z.object({ kind: z.literal("withdraw"), requestId: z.string(), by: Person });
export type WithdrawInput = z.infer<typeof WithdrawInput>;

/** A comment that the app has yet to post. */
export const ReplyInput = z.object({ kind: z.literal("reply"), body: z.string() });

/** An installation's list of repos. Its inputs say that someone's access, or the team profile, has changed. */
export const INSTALLATION = { name: "installation", input: z.object({ kind: z.enum(["access", "profile", "sweep"]) }) };

/** An installation's sweep. It is a separate job, so that a slow sweep never delays changes of access or repos. */
export const SWEEP = { name: "sweep", input: z.never() };

/** An installation's chat notices. */
export const NOTICES = {
  name: "notices",
  input: z.object({ kind: z.literal("notice"), text: z.string(), url: z.string() }),
};

/** A repo's policy, and the rulesets, environments and verdicts that depend on it. */
export const REPO = { name: "repo", input: SharedInput };

/** An issue or a pull request, with the requests that it shows. */
export const THREAD = { name: "thread", input: SharedInput };

/** A request that has no thread. */
export const REQUEST = { name: "request", input: SharedInput };

export type InputOf<Kind extends SubjectKind<unknown>> = z.infer<Kind["input"]>;

interface HasInputs {
  inputs: readonly StoredInput<SharedInput>[];
}

type InputSchema<T> = z.ZodType<T> & { shape: { kind: { value: string } } };

/** The pending inputs of one kind, oldest first. */
export function storedInputsOf<T>({ inputs }: HasInputs, schema: InputSchema<T>): StoredInput<T>[] {
  return inputs
    .filter(({ data }) => data.kind === schema.shape.kind.value)
    .map((input) => ({ ...input, data: checkStored(schema, input.data, `input ${input.id}`) }));
}

export function inputsOf<T>(job: HasInputs, schema: InputSchema<T>): T[] {
  return storedInputsOf(job, schema).map(({ data }) => data);
}

/** The subject whose job looks after a request. */
export function subjectOfRequest(
  repo: Pick<Repo, "id" | "installationId">,
  { id, thread }: Pick<Request, "id" | "thread">,
): Subject<SharedInput> {
  return thread === undefined ? ofRepo(REQUEST, repo, id) : ofRepo(THREAD, repo, thread);
}

export function sendSweep<Input>(session: Session, subject: Subject<Input | { kind: "sweep" }>): Promise<void> {
  return sendInput(session, subject, `sweep:${randomUUID()}`, { kind: "sweep" } as const, "background");
}
