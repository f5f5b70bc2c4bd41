import { action, type Found, refChange } from "../finding.ts";
import { APPROVING_REVIEW, answerIn } from "./answers.ts";
import { githubCall } from "./github-api.ts";
import type { CommandRow, Invocation } from "./row.ts";

const VALUES = "-R --repo -b --body -F --body-file -t --title --subject --match-head-commit -A --author-email";

function gh(command: string, find: CommandRow["find"], more: Partial<CommandRow> = {}): CommandRow {
  const inRepo = (call: Invocation): Found[] => {
    const repo = (call.args.value("-R --repo") ?? call.env.GH_REPO)?.split("/").slice(-2).join("/");
    return find(call).map((found) => ({ repo, ...found }));
  };
  return { command: `gh ${command}`, ...more, values: `${VALUES} ${more.values ?? ""}`, find: inRepo };
}

function comment({ args, read }: Invocation): Found[] {
  const file = args.value("-F --body-file");
  return answerIn(file ? read(file) : args.value("-b --body -c --comment"));
}

function api({ args, rest: [path = ""], read }: Invocation): Found[] {
  const fields = args.values("-f -F --field --raw-field").map((field) => {
    const [name = "", value = ""] = field.split(/=(.*)/s);
    return [name, value.startsWith("@") ? read(value.slice(1)) : value];
  });
  const file = args.value("--input");
  const method = args.value("-X --method") ?? (file || fields.length > 0 ? "POST" : "GET");
  return githubCall(method, path, file ? read(file) : JSON.stringify(Object.fromEntries(fields)));
}

function workflow({ args, rest: [name = ""] }: Invocation): Found[] {
  const input = args.values("-f -F --field --raw-field").find((field) => /^(env|environment|stage)=/.test(field));
  return /deploy/i.test(name) ? [{ kind: "deploy", environment: input?.split("=")[1] }] : [];
}

export const GH: CommandRow[] = [
  gh("pr create|new", () => action("open-pr")),
  gh("pr merge", ({ rest: [pull] }) => [{ kind: "merge", pull }], { unless: "--disable-auto" }),
  gh("pr review", ({ args }) => (args.has("-a --approve") ? APPROVING_REVIEW : [])),
  gh("pr|issue comment", comment),
  gh("pr close|reopen", comment, { values: "-c --comment" }),
  gh("issue create|new|edit|close|reopen|delete|transfer", (call) => [...comment(call), ...action("change-ticket")], {
    values: "-c --comment",
  }),
  gh("project item-add|item-create|item-edit|item-delete|item-archive", () => action("change-ticket")),
  gh("release delete", ({ args, rest: [name = "$TAG"] }) =>
    args.has("--cleanup-tag") ? [refChange("delete-tag", name)] : [],
  ),
  gh("workflow run", workflow, { values: "-f --field --raw-field -r --ref" }),
  gh("api", api, { values: "-X --method -f --field --raw-field -H --header --input -q --jq --hostname" }),
];
