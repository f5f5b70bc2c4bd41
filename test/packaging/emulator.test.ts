import { execFileSync } from "node:child_process";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { writeCheck } from "../../src/github/checks.ts";
import { createClient } from "../../src/github/client.ts";
import { postComment } from "../../src/github/comments.ts";
import { activeRepos } from "../../src/store/repos.ts";
import { CREDENTIALS, PEM, useServers } from "../service/server.ts";
import { until } from "../until.ts";

const servers = useServers();

// A second opinion on the sandbox. It has no GraphQL, rulesets or git, so no gate can run on it.
test("a third party's GitHub emulator takes the app's key, tokens, checks and comments; the app takes its webhooks", async () => {
  // Later versions under this name are an unrelated package.
  execFileSync("npm", ["install", "--prefix", ".cache/emulate", "--no-save", "--ignore-scripts", "emulate@0.12.2"]);
  const { createEmulator } = await import(
    pathToFileURL(resolve(".cache/emulate/node_modules/emulate/dist/api.js")).href
  );
  const [github, app] = [await servers.listen(), await servers.listen()];
  for (const placeholder of [github, app]) placeholder.close();

  const emulator = await createEmulator({
    service: "github",
    port: github.port,
    baseUrl: github.url,
    seed: {
      tokens: { "writers-token": { login: "writer", scopes: ["repo"] } },
      github: {
        users: [{ login: "writer" }],
        repos: [{ owner: "writer", name: "shop", auto_init: true }],
        apps: [
          {
            app_id: 7,
            slug: "kotharo",
            name: "Kotharo",
            private_key: PEM,
            permissions: { checks: "write", contents: "write", issues: "write", metadata: "read" },
            events: ["issues"],
            webhook_url: `${app.url}/api/github/webhooks`,
            webhook_secret: CREDENTIALS.WEBHOOK_SECRET,
            installations: [{ installation_id: 100, account: "writer", repository_selection: "all" }],
          },
        ],
      },
    },
  });
  servers.atEnd(() => emulator.close());
  const server = await servers.serve({ ...CREDENTIALS, KOTHARO_API_URL: github.url }, { port: app.port });
  const asWriter = async (path: string, body?: object) => {
    const init = body && { method: "POST", body: JSON.stringify(body) };
    const headers = { authorization: "token writers-token", "content-type": "application/json" };
    return (await fetch(`${github.url}/repos/writer/shop/${path}`, { headers, ...init })).json();
  };

  const issue = await asWriter("issues", { title: "Hello" });
  const { db } = await servers.open({ kind: "sqlite", file: join(server.cwd, "data/kotharo.db") });
  await until(() => db.selectFrom("deliveries").select("id").where("event", "=", "issues").executeTakeFirst());
  const [repo] = await activeRepos(db, 100);
  expect(repo).toMatchObject({ owner: "writer", name: "shop", defaultBranch: "main" });

  const urls = { apiUrl: github.url, webUrl: github.url };
  const client = await createClient({ appId: 7, privateKey: PEM, webhookSecret: "unused", pacing: true, ...urls });
  const api = await client.asInstallation(100, "live");
  expect(await client.identity()).toEqual({ id: 7, slug: "kotharo" });

  const { sha } = (await asWriter("branches/main")).commit;
  const check = { conclusion: "action_required", title: "Waiting", summary: "For a yes.", url: app.url } as const;
  await writeCheck(api, repo, sha, "Kotharo / main", { ...check, buttons: [], ticket: { thread: issue.number } });
  expect((await asWriter(`commits/${sha}/check-runs`)).check_runs).toMatchObject([
    { name: "Kotharo / main", conclusion: "action_required", output: { title: "Waiting" } },
  ]);
  await postComment(api, repo, issue.number, "A card");
  expect(await asWriter(`issues/${issue.number}/comments`)).toMatchObject([{ body: "A card", user: { type: "Bot" } }]);
});
