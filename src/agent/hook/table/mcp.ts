import { action, type Found, refChange } from "../finding.ts";
import { APPROVING_REVIEW, answerIn, CHANGING_PROTECTION } from "./answers.ts";

interface ToolRow {
  /** Tested against the server's and the tool's name, in lower case, with `_` between words. */
  tool: RegExp;
  find(input: Record<string, unknown>): Found[];
}

function repoOf({ owner, repo }: Record<string, unknown>): string | undefined {
  return owner && repo ? `${owner}/${repo}` : undefined;
}

const changesTicket = (): Found[] => action("change-ticket");

/** People name their servers freely, so a row goes by the end of the name: the tool's own. */
export const TOOLS: ToolRow[] = [
  {
    tool: /(^|_)merge_pull_request$/,
    find: (input) => [{ kind: "merge", pull: `${input.pullNumber ?? input.pull_number}`, repo: repoOf(input) }],
  },
  { tool: /(^|_)create_pull_request$/, find: (input) => [{ kind: "action", action: "open-pr", repo: repoOf(input) }] },
  {
    tool: /(^|_)pull_request_review(_write)?$/,
    find: ({ event }) => (/^approve$/i.test(String(event)) ? APPROVING_REVIEW : []),
  },
  { tool: /(^|_)(add|create|update)_issue_comment$/, find: ({ body }) => answerIn(body) },
  { tool: /(^|_)(create|update|delete)_(\w+_)?(ruleset|branch_protection)$/, find: () => CHANGING_PROTECTION },
  {
    tool: /(^|_)(push_files|create_or_update_file|delete_file)$/,
    find: (input) =>
      input.branch && input.owner ? [{ ...refChange("push", `${input.branch}`), repo: repoOf(input) }] : [],
  },
  // GitHub, Jira and Linear.
  { tool: /(^|_)(create|update|edit|save|delete|transition|assign|move)_(jira_)?issues?$/, find: changesTicket },
  { tool: /(^|_)(issue_write|(add|remove)_sub_issue|assign_copilot_to_issue|jira_link_to_epic)$/, find: changesTicket },
];
