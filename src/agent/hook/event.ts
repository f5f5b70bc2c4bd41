/** What an agent is about to do, or has done. */
export type ToolCall =
  | { kind: "shell"; command: string; folder?: string }
  | { kind: "mcp"; name: string; input: Record<string, unknown> }
  /** `removed` is missing where the whole file is replaced. */
  | { kind: "edit"; path: string; removed?: string; added: string };

/** A hook event, whichever agent sent it. */
export type HookEvent = {
  cwd: string;
  /** The agent's own id for the call, if it gives one. */
  callId?: string;
} & (
  | { phase: "start" }
  | { phase: "before"; call: ToolCall }
  | { phase: "after"; call: ToolCall; output: string; failed: boolean }
);

/** There is no "allow": it would skip the agent's own permission rules. */
export interface HookVerdict {
  decision: "ask" | "deny";
  reason: string;
}

/** A verdict on a call, or text for the agent to read. */
export type HookReply = HookVerdict | { context: string };

/** Has the agent prompt its user, or denies the call if the agent cannot prompt. */
export function askOrDeny(canPrompt: boolean, reason: string, withoutPrompt: string): HookVerdict {
  return canPrompt ? { decision: "ask", reason } : { decision: "deny", reason: `${reason} ${withoutPrompt}` };
}

export const NOT_PAIRED =
  "Nobody can be asked from here. Ask the person to run it, or to pair this machine with `kotharo login <url>`.";
