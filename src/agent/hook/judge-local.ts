import type { AgentRequest, AskBody } from "../../core/agent-api.ts";
import { applyingRules } from "../../core/approval/applying.ts";
import { ruleKey } from "../../core/approval/rules.ts";
import { type Action, LEVEL_ACTIONS } from "../../core/policy/actions.ts";
import { isLevelAction } from "../../core/policy/names.ts";
import type { ApprovalRule } from "../../core/policy/policy.ts";
import { localScope } from "../../core/policy/scope.ts";
import { oneLine } from "../../core/text.ts";
import { remoteRepo } from "../git.ts";
import { askOrDeny, type HookVerdict, NOT_PAIRED } from "./event.ts";
import type { LocalStep, Steps } from "./steps.ts";
import type { Workspace } from "./workspace.ts";

/** One request that a command needs. */
interface NeededRequest {
  server: NonNullable<Workspace["server"]>;
  body: AskBody;
  /** The agent's own permission prompt may be used instead of this request. */
  mayPrompt: boolean;
}

const GRAVEST_LAST: Action[] = [
  ...LEVEL_ACTIONS,
  "change-ticket",
  "install-dependency",
  "run-migration",
  "deploy-production",
];

/** Gets a person's yes for local actions: through the agent's own prompt, or a server request for the text `detail`. */
export async function judgeLocalSteps(
  work: { workspace: Workspace; local: LocalStep[] }[],
  detail: string,
  canPrompt: boolean,
): Promise<HookVerdict[]> {
  const why = `Kotharo: ${[...new Set(work.flatMap(({ local }) => local.map((step) => step.why)))].join(" ")}`;
  const prompts: HookVerdict[] = [];
  const needs = new Map<string, NeededRequest>();
  for (const { workspace, local } of work) {
    const { policy, project, server } = workspace;
    const repo = policy.approval.length > 0 ? (remoteRepo(project) ?? "") : "";
    const rulesOf = ({ action, environment }: LocalStep): ApprovalRule[] =>
      applyingRules(policy, repo, action, localScope(action, environment)).filter(outranksPrompt);
    const needsRequest = local.flatMap(rulesOf).length > 0;
    const mayPrompt = canPrompt && !needsRequest;
    if (!server) {
      const rule = needsRequest ? " An approval rule says who must answer, or how, so a prompt is not enough." : "";
      prompts.push(askOrDeny(mayPrompt, why + rule, NOT_PAIRED));
      continue;
    }
    for (const { action, environment } of stepsToAsk(local, rulesOf)) {
      const ask = { kind: "local", action, detail, environment, mustAsk: isLevelAction(action) || undefined } as const;
      // Two work trees of one repo share a request.
      const key = JSON.stringify([server.repo, ask]);
      if (needs.get(key)?.mayPrompt !== false) needs.set(key, { server, body: { ask }, mayPrompt });
    }
  }
  if (needs.size === 0 || prompts.some(({ decision }) => decision === "deny")) return prompts;
  return [...prompts, ...(await askThroughServer([...needs.values()], detail, why))];
}

/** The deploys that the level lets run, if a freeze holds them. */
export async function deploysInFreeze(unasked: Steps["unasked"], { server }: Workspace): Promise<LocalStep[]> {
  const deploys = unasked.filter(({ action }) => action === "deploy-dev");
  if (!server || deploys.length === 0 || !(await (await server.client()).list(server.repo)).frozen) return [];
  return deploys.map(({ action, environment }) => ({ action, environment, why: "A freeze holds every deploy." }));
}

/** True if a yes at the agent's own prompt cannot meet this rule, so the server must ask. */
function outranksPrompt({ from, role, proof, count, self, because }: ApprovalRule): boolean {
  // Where code owners cannot be named, as on this machine, their rule has become one for an admin.
  const standsInForOwners = because !== undefined && role !== "write";
  return from.length > 0 || standsInForOwners || proof === "passkey" || count > 1 || !self;
}

/** A yes is for the whole command, so steps under the same rules are one request, named for the gravest. */
function stepsToAsk(steps: LocalStep[], rulesOf: (step: LocalStep) => ApprovalRule[]): LocalStep[] {
  const sorted = steps.toSorted((a, b) => GRAVEST_LAST.indexOf(a.action) - GRAVEST_LAST.indexOf(b.action));
  const keyOf = (rule: ApprovalRule): string => `${ruleKey(rule)} ${JSON.stringify(rule.when)}`;
  const byRules = new Map(sorted.map((step) => [rulesOf(step).map(keyOf).join(), step]));
  // The key "" stands for the default rule. A yes under any other rule meets it too, so it needs no request.
  if (byRules.size > 1) byRules.delete("");
  return [...byRules.values()];
}

/** Asks the server for each needed yes. Uses none of them up until all have been given. */
async function askThroughServer(needs: NeededRequest[], detail: string, why: string): Promise<HookVerdict[]> {
  const deny = (reasons: string[]): HookVerdict[] => [why, ...reasons].map((reason) => ({ decision: "deny", reason }));
  const required = needs.filter(({ mayPrompt }) => !mayPrompt);
  const { API_LIMITS } = await import("../../core/agent-api.ts");
  if (required.length === 0 && detail.length > API_LIMITS.detailCharacters) return [{ decision: "ask", reason: why }];

  const requests = await Promise.all(
    required.map(async ({ server, body }) => (await server.client()).ask(server.repo, body)),
  );
  const open = requests.filter(({ state }) => state !== "approved");
  if (open.length > 0) return deny(open.map(nextStep));

  const clearances = await Promise.all(
    needs.map(async ({ server, body, mayPrompt }) => ({
      mayPrompt,
      ...(await (await server.client()).clear(server.repo, body)),
    })),
  );
  const held = clearances.filter(({ cleared }) => !cleared);
  const denial = held.find(({ denied }) => denied);
  if (denial) return deny([saidNo(denial.reason)]);
  const freeze = held.find(({ frozen }) => frozen);
  if (freeze) return deny([oneLine(freeze.reason, 2000), "Do not try another way. Tell the person."]);
  if (held.some(({ mayPrompt }) => !mayPrompt))
    return deny(["Its yes has just been used. Run the same command again to ask anew."]);
  return held.length > 0 ? [{ decision: "ask", reason: why }] : [];
}

function saidNo(reason: string | null): string {
  return `The person said no${reason ? `: ${oneLine(reason, 2000)}` : "."}\nDo not try another way.`;
}

function nextStep({ id, state, url, reason }: AgentRequest): string {
  if (state === "denied") return saidNo(reason);
  if (state === "closed") return `The request was closed. ${oneLine(reason ?? "", 2000)}`;
  return `${reason ? `${oneLine(reason, 2000)}\n` : ""}A person has been asked: ${url}\nRun \`kotharo wait ${id}\`. After a yes, run exactly the same command again; it passes once.`;
}
