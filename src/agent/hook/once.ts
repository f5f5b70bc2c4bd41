import { z } from "zod";
import { Recent } from "../recent.ts";
import type { HookEvent, HookVerdict } from "./event.ts";
import { DEADLINE_MS } from "./workspace.ts";

const POLL_MS = 20;

/**
 * An agent with both the plugin and the hooks of `kotharo init` runs two hooks for each call. Only the first does `work`,
 * which may use up a yes, and the second repeats its verdicts. `inputs` is what else they depend on.
 */
export async function oncePerCall(
  event: HookEvent,
  inputs: unknown,
  work: () => Promise<HookVerdict[]>,
): Promise<HookVerdict[]> {
  if (!event.callId || event.phase === "start") return work();
  const verdict = z.object({ decision: z.enum(["ask", "deny"]), reason: z.string() });
  const schema = z.object({ by: z.string(), verdicts: z.array(verdict).optional() });
  const shared = new Recent(["call", event.callId, event.phase, event.cwd, event.call, inputs], schema);
  const by = JSON.stringify([process.argv[1], process.env.CLAUDE_PLUGIN_ROOT]);

  const deadline = Date.now() + DEADLINE_MS;
  while (!shared.claim({ by })) {
    const first = shared.get();
    // Some models reuse call ids. An entry that this same hook wrote is from an earlier call, so forget it.
    if (first?.by === by || first?.verdicts) shared.forget();
    if (first?.verdicts && first.by !== by) return first.verdicts;
    if (Date.now() > deadline) throw new Error("Another of its hooks took this call, and gave no answer in time.");
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
  try {
    const verdicts = await work();
    shared.set({ by, verdicts });
    return verdicts;
  } catch (error) {
    shared.forget();
    throw error;
  }
}
