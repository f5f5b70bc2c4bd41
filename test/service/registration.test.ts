import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { PEM, useServers } from "./server.ts";

const servers = useServers();

function github(request, response) {
  const known = request.method === "POST" && request.url === "/app-manifests/good-code/conversions";
  const app = { id: 7, html_url: "https://github.test/apps/kotharo", pem: PEM, webhook_secret: "from-github" };
  response.writeHead(known ? 201 : 404, { "content-type": "application/json" });
  response.end(JSON.stringify(known ? { ...app, client_id: "id", client_secret: "secret" } : { message: "Not Found" }));
}

test("the first run registers the app from app.yml, for the holder of the printed token only, and then serves", async () => {
  const server = await servers.serve({}, { github });
  const setupUrl = /http:\S+/.exec(server.output())[0];
  expect(await server.deliver({ secret: "development" })).toBe(503);
  for (const path of ["/setup", "/setup?token=guess", "/setup/done?code=good-code&state=guess"]) {
    expect((await server.get(path)).status).toBe(403);
  }

  const form = await (await server.get(`${setupUrl}&org=acme`)).text();
  const action = new URL(/action="([^"]+)"/.exec(form)[1]);
  expect(action.origin + action.pathname).toBe(`${server.githubUrl}/organizations/acme/settings/apps/new`);
  expect(JSON.parse(/name="manifest" value="([^"]+)"/.exec(form)[1].replaceAll("&quot;", '"'))).toEqual({
    ...parse(readFileSync("app.yml", "utf8")),
    url: server.url,
    hook_attributes: { url: `${server.url}/api/github/webhooks` },
    redirect_url: `${server.url}/setup/done`,
    callback_urls: [`${server.url}/login/callback`],
  });

  const comeBack = (code: string) => server.get(`/setup/done${action.search}&code=${code}`);
  expect((await comeBack("expired-code")).status).toBe(502);
  expect((await comeBack("good-code")).headers.get("location")).toBe(
    "https://github.test/apps/kotharo/installations/new",
  );
  expect(statSync(join(server.cwd, "data/credentials.env")).mode & 0o777).toBe(0o600);
  expect(await server.deliver({ secret: "from-github" })).toBe(202);
  expect(await (await server.get(setupUrl)).text()).not.toContain("Set up Kotharo");
  expect((await server.stop("SIGTERM")).output).not.toMatch(/from-github|good-code|expired-code/);

  const again = await servers.serve({}, { cwd: server.cwd });
  expect(await again.deliver({ secret: "from-github" })).toBe(202);
});

test("a server that cannot start after registering says that the credentials are saved, and what is wrong", async () => {
  const refusing = await servers.listen();
  const server = await servers.serve({ DATABASE_URL: `postgres://127.0.0.1:${refusing.port}/kotharo` }, { github });
  const form = await (await server.get(`${/http:\S+/.exec(server.output())[0]}&org=`)).text();
  const page = await server.get(`/setup/done?code=good-code&${/state=[^"]+/.exec(form)[0]}`);
  expect(await page.text()).toMatch(/credentials are saved.*DATABASE_URL cannot be opened/s);
  expect(readFileSync(join(server.cwd, "data/credentials.env"), "utf8")).toContain("APP_ID=7\n");
});
