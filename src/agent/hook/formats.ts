import type { HookEvent, HookReply, HookVerdict, ToolCall } from "./event.ts";

export const AGENTS = ["claude", "codex", "cursor", "gemini", "copilot"] as const;
export type Agent = (typeof AGENTS)[number];

/** An event as an agent sends it. It is read by hand, because zod takes longer to load than the hook may run. */
export type HookPayload = Record<string, unknown>;

interface AgentFormat {
  /** Whether the agent shows a person its own prompt when the hook answers `ask`. */
  canPrompt(payload: HookPayload, env: NodeJS.ProcessEnv): boolean;
  verdict(verdict: HookVerdict): object;
  context(text: string, eventName: unknown): object;
  /** The reply that means "no opinion", for an agent that needs one. */
  nothing?: object;
}

const claude: AgentFormat = {
  // `sdk-cli` is `claude -p`.
  canPrompt: (payload, env) => payload.permission_mode !== "dontAsk" && env.CLAUDE_CODE_ENTRYPOINT !== "sdk-cli",
  verdict: ({ decision, reason }) => ({
    hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: decision, permissionDecisionReason: reason },
  }),
  context: (additionalContext, hookEventName) => ({ hookSpecificOutput: { hookEventName, additionalContext } }),
};

export const AGENT_FORMATS: Record<Agent, AgentFormat> = {
  claude,
  // Codex takes `ask` for an error, and then runs the command.
  codex: { ...claude, canPrompt: () => false },
  cursor: {
    canPrompt: () => false,
    verdict: ({ decision, reason }) => ({ permission: decision, agent_message: reason, user_message: reason }),
    context: (text) => ({ additional_context: text }),
    nothing: {},
  },
  gemini: { ...claude, canPrompt: () => false, verdict: (verdict) => verdict },
  copilot: {
    // Only the cloud agent, which has nobody to prompt, sets this variable.
    canPrompt: (_, env) => env.COPILOT_AGENT_PROMPT === undefined,
    verdict: ({ decision, reason }) => ({ permissionDecision: decision, permissionDecisionReason: reason }),
    context: (additionalContext) => ({ additionalContext }),
  },
};

export function writeAnswer(agent: Agent, payload: HookPayload, answer: HookReply | undefined): string {
  const format = AGENT_FORMATS[agent];
  if (!answer) return format.nothing ? JSON.stringify(format.nothing) : "";
  return JSON.stringify(
    "context" in answer ? format.context(answer.context, payload.hook_event_name) : format.verdict(answer),
  );
}

/** Undefined for an event that the hook has no part in. */
export function phaseOf(payload: HookPayload): HookEvent["phase"] | undefined {
  const name = payload.hook_event_name;
  // Copilot's events have no name.
  if (typeof name !== "string") {
    if ("toolResult" in payload || "error" in payload) return "after";
    return "source" in payload ? "start" : "before";
  }
  if (/^sessionStart$/i.test(name)) return "start";
  if (/^(preToolUse|beforeTool|before(Shell|MCP)Execution)$/i.test(name)) return "before";
  return /^(postToolUse(Failure)?|afterTool)$/i.test(name) ? "after" : undefined;
}

/** The agents' events differ in little but their field names, so one reader takes them all. */
export function readEvent(payload: HookPayload): HookEvent | undefined {
  const phase = phaseOf(payload);
  const roots = Array.isArray(payload.workspace_roots) ? payload.workspace_roots : [];
  const cwd = String(payload.cwd || roots[0] || process.cwd());
  if (phase === undefined || phase === "start") return phase && { phase, cwd };
  const call = callOf(payload);
  const callId = typeof payload.tool_use_id === "string" ? payload.tool_use_id : undefined;
  if (phase === "before") return { phase, cwd, callId, call };
  const result = objectOrText(payload.tool_response ?? payload.toolResult ?? payload.tool_output);
  const error = payload.error ?? payload.error_message;
  const output = textsIn([result, error]).join("\n");
  const { exitCode, exit_code, error: toolError, isError, interrupted } = Object(result) as HookPayload;
  const failed =
    Boolean(error || exitCode || exit_code || toolError || isError || interrupted) ||
    /(exit code:?|exited with code) [1-9]/i.test(output);
  return { phase, cwd, callId, call, output, failed };
}

const SHELL_TOOLS = /^(bash|powershell|shell|run_shell_command|exec_command)$/i;

function callOf(payload: HookPayload): ToolCall {
  const isBare = payload.hook_event_name === "beforeShellExecution";
  const name = isBare ? "shell" : (payload.tool_name ?? payload.toolName);
  const input: HookPayload = isBare ? payload : Object(objectOrText(payload.tool_input ?? payload.toolArgs));
  if (typeof name !== "string") throw new Error("The event names no tool.");
  if (SHELL_TOOLS.test(name)) {
    const command = input.command ?? input.cmd;
    if (typeof command !== "string") throw new Error("The event holds no command.");
    const folder = input.dir_path ?? input.workdir;
    return { kind: "shell", command, ...(typeof folder === "string" && { folder }) };
  }
  const path = input.file_path ?? input.path;
  const added = input.new_string ?? input.new_str ?? input.content ?? input.file_text;
  const removed = input.old_string ?? input.old_str;
  if (/^(edit|write|create|replace|write_file)$/i.test(name) && typeof path === "string")
    return { kind: "edit", path, added: String(added ?? ""), ...(typeof removed === "string" && { removed }) };
  return { kind: "mcp", name, input };
}

/** Some agents send a tool's arguments or result as JSON inside a string. */
function objectOrText(value: unknown): unknown {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value ? Object.values(value).flatMap(textsIn) : [];
}
