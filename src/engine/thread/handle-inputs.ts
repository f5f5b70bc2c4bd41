import { secondOf } from "../../core/approval/denials.ts";
import { atLeast, type Person } from "../../core/approval/person.ts";
import { SHORTEST_HANDLE } from "../../core/approval/target.ts";
import { HOUR_MS } from "../../core/time.ts";
import { addInput, type StoredInput } from "../../store/inputs.ts";
import { type CommandContext, findCommand } from "../commands/command.ts";
import { runCommand } from "../commands/run-command.ts";
import { gateOf } from "../feature.ts";
import { ClickInput, CommandInput, ReviewInput, storedInputsOf } from "../inputs.ts";
import { answerByClick } from "../requests/click.ts";
import { type Effect, UnreadableRequest } from "../requests/open-request.ts";
import type { OpenRequests } from "../requests/open-requests.ts";
import { applyEffect } from "../requests/run.ts";
import { effectAcrossGap, finishReplay } from "../restore/replay.ts";
import { subjectKey } from "../subjects.ts";
import { answerByReview, missedReviews } from "./reviews.ts";
import { saveThreadState, type ThreadJob } from "./state.ts";

/** On a public repo anyone can make the app reply, and replies count against its limits. */
const REPLIES_TO_STRANGERS_AN_HOUR = 10;
/** The time of a click is known only to a second or so. Within that, a denial goes last, so that no yes lifts it. */
const CLICK_DOUBT_MS = 1500;

/** Something that a person said or pressed. */
type Utterance = CommandInput | ClickInput | ReviewInput;
type Pending = Pick<StoredInput<Utterance>, "key" | "data"> & { id?: number };

/** Acts on what people said, in the order they said it. */
export async function handleInputs(job: ThreadJob, requests: OpenRequests): Promise<void> {
  const stored = [CommandInput, ClickInput, ReviewInput].flatMap((kind) => storedInputsOf<Utterance>(job, kind));
  const pending: Pending[] = [...stored.sort((a, b) => a.id - b.id), ...missedReviews({ ...job.context, requests })]
    .map((input) => ({ ...input, data: onGitHubClock(job, input.data) }))
    .sort((a, b) => compareOrder(a.data, b.data));

  const waitingComments = new Set<number | undefined>();
  for (const input of pending) {
    // Once a command has to wait, so do the later ones of its comment, so that a yes cannot overtake a denial.
    const comment = input.data.kind === "command" ? input.data.order[0] : undefined;
    const effect = waitingComments.has(comment) ? undefined : await effectUnlessUnreadable(job, requests, input);
    if (effect) {
      const { reply } = effect;
      const mayReply = reply && (await mayReplyTo(job, speakerOf(input.data)));
      await applyEffect(job, requests, input, effect, async (db) => {
        if (!mayReply) return;
        await addInput(db, subjectKey(job.subject), `reply:${input.key}`, { kind: "reply", body: reply });
        await saveThreadState(job, db);
      });
      continue;
    }
    if (comment) waitingComments.add(comment);
    // If the input that has to wait could stop the pull request, fail the whole job, which holds its check.
    if (await mayStopPullRequest(job, requests, input.data)) throw [...requests.failures.values()][0];
    const index = job.inputs.findIndex(({ id }) => id === input.id);
    if (index >= 0) job.inputs.splice(index, 1);
  }
  await finishReplay(job, requests);
}

/** Undefined if the input has to stay pending until a request can be read. */
function effectUnlessUnreadable(job: ThreadJob, requests: OpenRequests, input: Pending): Promise<Effect | undefined> {
  return effectAcrossGap(job, requests, input, (context) => effectOf(context, input.data)).catch((error: unknown) => {
    if (error instanceof UnreadableRequest) return undefined;
    throw error;
  });
}

/** Converts the time of a button press from this machine's clock to GitHub's, keeping its age. */
function onGitHubClock({ api }: ThreadJob, said: Utterance): Utterance {
  if (said.kind !== "click" || said.attempt.via !== "button") return said;
  const age = Math.max(0, secondOf(Date.now() - said.attempt.at)) * 1000;
  return { ...said, attempt: { ...said.attempt, at: api.now() - age } };
}

function effectOf(context: CommandContext, said: Utterance): Promise<Effect> {
  if (said.kind === "command") return runCommand(context, said);
  return said.kind === "review" ? answerByReview(context, said) : answerByClick(context, said);
}

async function mayStopPullRequest(job: ThreadJob, requests: OpenRequests, said: Utterance): Promise<boolean> {
  if (said.kind !== "command" || "why" in said.typed) return false;
  const { name, rest } = said.typed;
  const command = findCommand(job, name);
  const { by } = said.attempt;
  return (
    command?.tightens === true &&
    ![...requests.failures.keys()].some((id) => rest.toLowerCase().startsWith(id.slice(0, SHORTEST_HANDLE))) &&
    requests.loaded.some(({ request }) => gateOf(job, request).pullRequest) &&
    (by.bot ? command.who === "writers" : atLeast(await job.people.role(by), "write"))
  );
}

async function mayReplyTo(job: ThreadJob, person: Person): Promise<boolean> {
  if (atLeast(await job.people.role(person), "write")) return true;
  const lately = job.state.strangers.filter((at) => at > job.api.now() - HOUR_MS);
  if (lately.length >= REPLIES_TO_STRANGERS_AN_HOUR) return false;
  job.state.strangers = [...lately, job.api.now()];
  return true;
}

function speakerOf(said: Utterance): Person {
  return said.kind === "review" ? said.review.by : said.attempt.by;
}

function compareOrder(a: Utterance, b: Utterance): number {
  if (a.kind === "command" && b.kind === "command") return a.order[0] - b.order[0] || a.order[1] - b.order[1];
  return timeOf(a) - timeOf(b);
}

function timeOf(said: Utterance): number {
  if (said.kind === "review") return said.review.at;
  return said.attempt.at + (said.kind === "click" && said.says === "no" ? CLICK_DOUBT_MS : 0);
}
