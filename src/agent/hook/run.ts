import { describeError } from "../../github/errors.ts";
import { askOrDeny, type HookEvent, type HookReply } from "./event.ts";
import { findActions } from "./find.ts";
import { AGENT_FORMATS, type Agent, type HookPayload, phaseOf, readEvent, writeAnswer } from "./formats.ts";
import { thisMachine } from "./machine.ts";
import { explainRefusal } from "./refusals.ts";

/** Takes an agent's hook event and gives what to print. It never throws, because most agents then run the command. */
export async function runHook(agent: Agent, input: string): Promise<string> {
  let payload: HookPayload = {};
  const canPrompt = (): boolean =>
    process.env.KOTHARO_ASK?.trim().toLowerCase() !== "remote" && AGENT_FORMATS[agent].canPrompt(payload, process.env);
  try {
    payload = parsePayload(input);
    const event = readEvent(payload);
    return writeAnswer(agent, payload, event && (await answer(event, canPrompt())));
  } catch (error) {
    const cause = describeError(error);
    if (phaseOf(payload) !== "before")
      return writeAnswer(agent, payload, { context: `Kotharo's hook failed. ${cause}` });
    const reason = `Kotharo could not check this call. ${cause}`;
    const verdict = askOrDeny(canPrompt(), reason, "It did not run. If this lasts, tell the person.");
    return writeAnswer(agent, payload, verdict);
  }
}

function parsePayload(input: string): HookPayload {
  try {
    return Object(JSON.parse(input.trim()));
  } catch {
    // The parser's own message would quote the event, secrets and all.
    throw new Error("Its input is not JSON. An agent runs this command; to set that up, run: kotharo init");
  }
}

async function answer(event: HookEvent, canPrompt: boolean): Promise<HookReply | undefined> {
  // Reading the policy is the slow part, so it is loaded only when there is something to judge.
  const withPolicy = () => import("./with-policy.ts");
  if (event.phase === "start") return { context: await (await withPolicy()).hookNote(event.cwd) };
  if (event.phase === "after") {
    const refusal = explainRefusal(event.output);
    if (refusal || event.failed) return refusal ? { context: refusal } : undefined;
  }
  const findings = await findActions(event.call, event.cwd, thisMachine);
  if (findings.length === 0) return undefined;
  const { judge, logUnasked } = await withPolicy();
  return event.phase === "before" ? judge(findings, event, canPrompt) : logUnasked(findings, event);
}
