import { type CallToolResult, McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";
import { AgentRequest, RequestList } from "../core/agent-api.ts";
import { ACTIONS } from "../core/policy/actions.ts";
import { ASK_USAGES } from "./ask-forms.ts";
import { findProject } from "./git.ts";
import { permissionFor } from "./permission.ts";
import { describeOutcome, Requests } from "./requests.ts";

const directory = z.string().optional().describe("A folder in the clone, if not the one that this server started in.");
const environment = z.string().optional().describe("Where a deploy goes.");
// Most MCP clients give up on a call after a minute.
const waitSeconds = z.int().min(0).max(540).default(45).describe("How long to wait for the answer.");

const INSTRUCTIONS = `Kotharo holds some actions until a person says yes. Call ask, show the person its link, and call wait until the state is no longer "waiting". Only "approved" is a yes. Never answer a request yourself.`;

/** The tools `can`, `ask`, `wait` and `status`. None of them can answer a request. */
export function createMcpServer(version: string): McpServer {
  const server = new McpServer({ name: "kotharo", version }, { instructions: INSTRUCTIONS });

  server.registerTool(
    "can",
    {
      description: "Tells whether an action may run without asking a person.",
      inputSchema: z.object({ action: z.string().describe(ACTIONS.join(", ")), environment, directory }),
      outputSchema: z.object({ unasked: z.boolean(), reason: z.string() }),
      annotations: { readOnlyHint: true },
    },
    async ({ action, environment, directory }) => {
      const { unasked, why, notice } = await permissionFor(action, { environment }, findProject(directory));
      return result([why, notice], { unasked: unasked !== undefined, reason: why });
    },
  );

  server.registerTool(
    "ask",
    {
      description:
        "Asks a person for a yes, and waits. After a yes, Kotharo itself changes branches and tags; you do the merge, or run the command. A grant is one yes in advance, such as for every force-push of a feature branch.",
      inputSchema: z.object({
        action: z.string().describe(`${ASK_USAGES.join("; ")}; or an action on this machine, such as run-migration.`),
        args: z
          .array(z.coerce.string())
          .default([])
          .describe("The words after the action: branches, tags, a number or a grant's terms."),
        detail: z
          .string()
          .optional()
          .describe("For an action on this machine: the exact command. A yes is for one run."),
        why: z.string().optional().describe("Your reason, which the person reads."),
        environment,
        waitSeconds,
        directory,
      }),
      outputSchema: AgentRequest,
    },
    ({ args, why, waitSeconds, directory, ...typed }, { mcpReq }) =>
      outcome(directory, mcpReq.signal, (requests) =>
        requests.ask({ ...typed, words: args }, { why, timeoutMs: waitSeconds * 1000 }),
      ),
  );

  server.registerTool(
    "wait",
    {
      description: "Goes on waiting for the answer to a request.",
      inputSchema: z.object({ id: z.string(), waitSeconds, directory }),
      outputSchema: AgentRequest,
    },
    ({ id, waitSeconds, directory }, { mcpReq }) =>
      outcome(directory, mcpReq.signal, (requests) => requests.wait(id, waitSeconds * 1000)),
  );

  server.registerTool(
    "status",
    {
      description: "Lists this repo's open requests.",
      inputSchema: z.object({ directory }),
      outputSchema: RequestList,
      annotations: { readOnlyHint: true },
    },
    async ({ directory }, { mcpReq }) => {
      const options = { cwd: directory, signal: mcpReq.signal, onProgress: () => {} };
      const { requests, frozen } = await new Requests(options).list();
      return result([], { requests, frozen });
    },
  );
  return server;
}

async function outcome(
  cwd: string | undefined,
  signal: AbortSignal,
  run: (requests: Requests) => Promise<AgentRequest>,
): Promise<CallToolResult> {
  const lines: string[] = [];
  const request = await run(new Requests({ cwd, signal, onProgress: (line) => lines.push(line) }));
  const next = request.state === "waiting" && `This is no yes. Call wait with the id ${request.id}.`;
  return result([...lines, describeOutcome(request), next], request);
}

/** Some clients show a model only the text, so the data is there too. */
function result(lines: (string | false | undefined)[], data: Record<string, unknown>): CallToolResult {
  const text = [...lines, JSON.stringify(data)].filter(Boolean).join("\n");
  return { content: [{ type: "text", text }], structuredContent: data };
}
