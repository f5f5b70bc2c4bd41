import type { Settings } from "../../github/settings.ts";
import { replaceInput } from "../../store/inputs.ts";
import { unfinishedRequests } from "../../store/requests.ts";
import type { Db } from "../../store/store.ts";
import type { RepoJob } from "../context.ts";
import type { GateContext } from "../gate.ts";
import { ClickInput, inputsOf, RecheckInput, type SharedInput, storedInputsOf } from "../inputs.ts";
import { People } from "../people.ts";
import { currentSettings, loadPolicy } from "../policy/load.ts";
import { readGap } from "../restore/gap.ts";
import { withdrawYesesBefore } from "../restore/old-yeses.ts";
import { carryOutVerdicts } from "./carry-out.ts";
import { pageOnly } from "./channel.ts";
import { answerByClick } from "./click.ts";
import type { Effect } from "./open-request.ts";
import { OpenRequests } from "./open-requests.ts";
import { saveVerdicts } from "./verdicts.ts";
import { applyWithdrawals } from "./withdrawals.ts";

/** Brings a request without a thread up to date. Its answers come from its web page. */
export async function runRequest(job: RepoJob<SharedInput>): Promise<void> {
  const { repo, store } = job;
  const channel = pageOnly(job.subject.part);
  const atStart = await unfinishedRequests(store.db, repo.id, channel.place);
  const context = await gateContext(job, await currentSettings(job));
  if (!context.repo.active) return;

  const requests = new OpenRequests(context, channel, atStart);
  await requests.refresh();
  await requests.include(requests.open.map(({ id }) => id));
  // If the request could not be read, fail the job, so that its answers stay pending.
  for (const error of requests.failures.values()) throw error;
  const gap = await readGap(job);
  for (const input of storedInputsOf(job, ClickInput)) {
    if (gap && input.data.attempt.at > gap.until) await withdrawYesesBefore(context, requests, gap.until);
    await applyEffect(context, requests, input, await answerByClick({ ...context, requests }, input.data));
  }
  if (gap) await withdrawYesesBefore(context, requests, gap.until);
  await applyWithdrawals(context, requests, job.inputs);
  await saveVerdicts(context, requests.loaded);
  await carryOutVerdicts(context, channel, requests);
}

/** Stores an input's effect, and judges the requests again. An input found by reading the thread has no `id`. */
export async function applyEffect(
  { store }: GateContext,
  requests: OpenRequests,
  input: { id?: number },
  effect: Effect,
  storeReply?: (db: Db) => Promise<void>,
): Promise<void> {
  // For as long as a request is stale, its page says that GitHub has not taken the answer.
  for (const { request } of effect.write ? requests.loaded : []) await requests.keepStale(request.id);
  await store.transaction(async (session) => {
    await effect.write?.(session);
    await storeReply?.(session.db);
    // The input stays pending until the verdict is stored, since the web page waits for that. "applied" stops a repeat.
    if (input.id !== undefined) await replaceInput(session.db, input.id, { kind: "applied" });
  });
  if (effect.write) await requests.refresh(effect.rereads);
}

/** Puts together what gates may see of a run, from the settings that it has just read. */
export async function gateContext(
  job: RepoJob<SharedInput>,
  settings: Settings,
  people = new People(job.api, job.repo),
): Promise<GateContext> {
  const { config, store, github, log, features, api, failures, inputs, once } = job;
  const { isPrivate, deletesMergedBranches } = settings;
  return {
    ...{ config, store, github, log, features, api, failures, inputs, once, people, isPrivate, deletesMergedBranches },
    ...(await loadPolicy(job, settings)),
    recheck: inputsOf(job, RecheckInput).length > 0,
  };
}
