import { NO_SHA, type RefSwap } from "../../core/refs.ts";
import { describeError, statusOf } from "../../github/errors.ts";
import type { Target } from "./connect.ts";
import type { Scratch } from "./scratch.ts";

/** Tries one assumption. */
export interface Probe {
  assumption: string;
  /** What it means for users if GitHub differs. */
  affects: string;
  needs?: "rulesets" | "person";
  /** Throws `Differs` if GitHub does. May give a remark for the line that says ok. */
  run(scratch: Scratch, target: Target): Promise<string | undefined> | Promise<void>;
}

/** GitHub does not behave as assumed. Any other error means that the probe could not tell. */
export class Differs extends Error {}

/** GitHub's refusal of a call, or undefined if it went through. An outage, a bad token or a rate limit is neither, and throws. */
export async function refusalOf(call: Promise<unknown>): Promise<unknown> {
  try {
    await call;
    return undefined;
  } catch (error) {
    // GitHub also gives a rate limit as a 403, or as a GraphQL error.
    if (/rate limit/i.test(describeError(error))) throw error;
    const status = statusOf(error) ?? 0;
    const isRefused = status >= 400 && status < 500 && status !== 401 && status !== 429;
    if (isRefused || (error as Error).name === "GraphqlResponseError") return error;
    throw error;
  }
}

export async function mustPass<T>(what: string, call: Promise<T>): Promise<T> {
  const refusal = await refusalOf(call);
  if (refusal) throw new Differs(`GitHub refused ${what}: ${describeError(refusal)}`);
  return call;
}

export async function mustFail(what: string, call: Promise<unknown>): Promise<unknown> {
  const refusal = await refusalOf(call);
  if (!refusal) throw new Differs(`GitHub allowed ${what}`);
  return refusal;
}

/** Makes refs under the app's rulesets. Gives each change of them that the rulesets are there to stop, by its description. */
export async function protectedChanges(scratch: Scratch, name: string): Promise<[string, RefSwap][]> {
  await scratch.protect();
  const { base, ahead, other } = await scratch.commits();
  const main = await scratch.branch(`main-${name}`);
  const topic = await scratch.branch(name);
  const tag = await scratch.tag(name);
  const [spareBranch, spareTag] = [await scratch.branch(`${name}-spare`), await scratch.tag(`${name}-spare`)];
  return [
    ["a push to a long-lived branch", { ref: main, from: base, to: ahead }],
    ["a force-push", { ref: topic, from: base, to: other }],
    ["a tag's move", { ref: tag, from: base, to: ahead }],
    ["a branch's deletion", { ref: spareBranch, from: base, to: NO_SHA }],
    ["a tag's deletion", { ref: spareTag, from: base, to: NO_SHA }],
  ];
}
