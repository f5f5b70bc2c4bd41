import { askOrDeny, type HookEvent, type HookVerdict, type ToolCall } from "./event.ts";
import type { Finding } from "./finding.ts";
import { judgeGitHubSteps } from "./judge-github.ts";
import { deploysInFreeze, judgeLocalSteps } from "./judge-local.ts";
import { oncePerCall } from "./once.ts";
import { stepsOf } from "./steps.ts";
import { byWorkspace } from "./workspace.ts";

/** The verdict on a call that is about to run. Undefined leaves it to the agent's own permissions. */
export async function judge(
  findings: Finding[],
  event: HookEvent & { phase: "before" },
  canPrompt: boolean,
): Promise<HookVerdict | undefined> {
  const { call, cwd } = event;
  const verdicts = findings.flatMap((finding): HookVerdict[] => {
    if (finding.kind === "doubt")
      return [askOrDeny(canPrompt, `Kotharo holds this command. ${finding.why}`, "Or ask the person to run it.")];
    if (finding.kind !== "human-only") return [];
    const reason = `Only the person may ${finding.what}, never an agent. Do not try another way. Tell them what you need; for a request, give them its link and run \`kotharo wait <id>\`.`;
    return [{ decision: "deny", reason }];
  });
  if (verdicts.some(isDenial)) return strictest(verdicts);

  const actions = findings.filter(({ kind }) => kind !== "doubt");
  const work = (await byWorkspace(actions, cwd)).map(([workspace, own]) => ({ workspace, ...stepsOf(own, workspace) }));
  for (const { workspace, github } of work) verdicts.push(...(await judgeGitHubSteps(github, workspace, canPrompt)));
  for (const { workspace, unasked, local } of work) local.push(...(await deploysInFreeze(unasked, workspace)));
  if (verdicts.some(isDenial) && isCompound(call))
    verdicts.push({
      decision: "deny",
      reason: "No part of this command ran. Run the parts that come first by themselves.",
    });
  // A yes for a local action is used once, so it is not spent on a command that will not run.
  const asking = verdicts.some(isDenial) ? [] : work.filter(({ local }) => local.length > 0);
  const judgeLocal = (): Promise<HookVerdict[]> => judgeLocalSteps(asking, textOf(call), canPrompt);
  const callsServer = asking.some(({ workspace }) => workspace.server);
  verdicts.push(...(await (callsServer ? oncePerCall(event, canPrompt, judgeLocal) : judgeLocal())));
  return strictest(verdicts);
}

function isDenial({ decision }: HookVerdict): boolean {
  return decision === "deny";
}

function isCompound(call: ToolCall): boolean {
  return call.kind === "shell" && /&&|[;\n]/.test(call.command.trim());
}

/** The text that a yes is for. */
function textOf(call: ToolCall): string {
  if (call.kind === "shell") return call.command;
  return call.kind === "mcp" ? `${call.name} ${JSON.stringify(call.input)}` : call.path;
}

function strictest(verdicts: HookVerdict[]): HookVerdict | undefined {
  const denials = verdicts.filter(isDenial);
  const reason = [...new Set((denials.length > 0 ? denials : verdicts).map((verdict) => verdict.reason))].join("\n");
  return reason ? { decision: denials.length > 0 ? "deny" : "ask", reason } : undefined;
}
