import { jsonOrUndefined } from "../../../core/json.ts";
import { action, type Found, humanOnly, refChange } from "../finding.ts";
import { APPROVING_REVIEW, answerIn, CHANGING_PROTECTION } from "./answers.ts";
import type { CommandRow, Invocation } from "./row.ts";

type Body = Record<string, unknown>;

/** Tested against the method and the path below the repo or organization. */
const ROUTES: [RegExp, (body: Body, ...parts: string[]) => Found[]][] = [
  [/^PUT pulls\/([^/]+)\/merge$/, (_, pull) => [{ kind: "merge", pull }]],
  [/^POST pulls$/, () => action("open-pr")],
  [/^POST pulls\/[^/]+\/reviews/, ({ event }) => (/^approve$/i.test(String(event)) ? APPROVING_REVIEW : [])],
  [/^(?:POST|PATCH) issues\/.*comments/, ({ body }) => answerIn(body)],
  [/^\w+ issues(?:\/[^/]+(?:\/(?:labels|assignees|sub_issues?).*)?)?$/, () => action("change-ticket")],
  [/^\w+ (?:rulesets|branches\/.+\/protection|environments\/[^/]+(?:$|\/deployment))/, () => CHANGING_PROTECTION],
  [/^POST actions\/runs\/[^/]+\/pending_deployments$/, () => humanOnly("approve a deployment")],
  [/^POST deployments$/, ({ environment = "production" }) => [{ kind: "deploy", environment: String(environment) }]],
  [/^POST merges$/, ({ base }) => [refChange("push", String(base))]],
  [/^DELETE git\/refs\/heads\/(.+)/, (_, name = "") => [refChange("delete-branch", name)]],
  [/^DELETE git\/refs\/tags\/(.+)/, (_, name = "") => [refChange("delete-tag", name)]],
  [/^PATCH git\/refs\/tags\/(.+)/, ({ sha }, name = "") => [refChange("move-tag", name, `${sha}`)]],
  [
    /^PATCH git\/refs\/heads\/(.+)/,
    ({ sha, force }, name = "") => [refChange(`${force}` === "true" ? "force-push" : "push", name, `${sha}`)],
  ],
];

const MUTATIONS: [RegExp, Found[]][] = [
  [/(?:create|update|delete)(?:RepositoryRuleset|BranchProtectionRule)/, CHANGING_PROTECTION],
  [/PullRequestReview\b.*\bAPPROVE\b/s, APPROVING_REVIEW],
  [/addComment\b.*\/kotharo[\s:]+(?:approve|revoke)/is, answerIn("/kotharo approve")],
  [
    /\b(?:mergePullRequest|deleteRef|updateRefs?)\b/,
    [{ kind: "doubt", why: "It merges or changes a ref that it names only by an id. Use git or gh pr merge." }],
  ],
  [/\bcreatePullRequest\b/, action("open-pr")],
  [/\b(?:create|update|close|reopen|delete|transfer)Issue\b|\bupdateProjectV2Item/, action("change-ticket")],
];

/** What a call to GitHub's REST or GraphQL API does. `json` is its body. */
export function githubCall(method: string, url: string, json: string): Found[] {
  if (/^(GET|HEAD)$/i.test(method)) return [];
  if (/(^|\/)graphql$/.test(url))
    return /\bmutation\b/.test(json) ? (MUTATIONS.find(([pattern]) => pattern.test(json))?.[1] ?? []) : [];
  const [, repo, path] = /(?:^|\/)(?:repos\/(\$[^/]*REPO[^/]*|[^/]+\/[^/]+)|orgs\/[^/]+)\/([^?]+)/.exec(url) ?? [];
  for (const [pattern, find] of ROUTES) {
    const match = pattern.exec(`${method.toUpperCase()} ${path}`);
    const named = repo && /^[\w.-]+\/[\w.-]+$/.test(repo) ? repo : undefined;
    if (match) return find(bodyOf(json), ...match.slice(1)).map((found) => ({ ...found, repo: named }));
  }
  return [];
}

function bodyOf(json: string): Body {
  return Object(jsonOrUndefined(json));
}

const DATA = "-d --data --data-raw --data-binary --json";

function curl({ args, read }: Invocation): Found[] {
  const data = args.value(DATA);
  const body = data?.startsWith("@") ? read(data.slice(1)) : (data ?? "");
  const method = args.value("-X --request") ?? (data === undefined || args.has("-G --get") ? "GET" : "POST");
  return [...args.words, ...args.values("--url")].flatMap((url) => {
    if (/api\.github\.com|\/api\/v3\/|GITHUB_API_URL/.test(url)) return githubCall(method, url, body);
    const changesJira =
      /\/rest\/api\/\w+\/issue(\/[^/]+(\/(transitions|assignee))?)?\/?$/.test(url) && method !== "GET";
    const changesLinear = url.includes("api.linear.app") && /\bissue(Create|Update|Delete|Archive)\b/.test(body);
    return changesJira || changesLinear ? action("change-ticket") : [];
  });
}

export const HTTP_CLIENTS: CommandRow[] = [
  { command: "curl", values: `${DATA} -X --request -H --header -u --user -o --output -w --url`, find: curl },
];
