import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { afterAll, beforeEach, expect, test } from "vitest";
import { agentIn } from "../scenarios/ask-stories.ts";
import { useWorld } from "../scenarios/harness/use-world.ts";
import { linkIn } from "./client.ts";

const SECRET = "T000-secret-part";
let notices: string[] = [];
/** What the chat answers before it works again. 0 hangs up. */
let failures: number[] = [];

const chat = createServer(async (request, response) => {
  const { text } = JSON.parse(Buffer.concat(await request.toArray()).toString());
  const status = failures.shift() ?? 200;
  if (status === 200) notices.push(text);
  if (status === 0) response.destroy();
  else response.writeHead(status, { "retry-after": "1", connection: "close" }).end();
});
await once(chat.listen(0, "127.0.0.1"), "listening");
const world = useWorld({
  env: { KOTHARO_NOTIFY_URL: `http://127.0.0.1:${(chat.address() as AddressInfo).port}/${SECRET}` },
});

afterAll(() => void chat.close());
beforeEach(() => {
  [notices, failures] = [[], []];
});

test("a new request gets one notice, however often it changes", async () => {
  const repo = await world.repo();
  const pr = await repo.agentBot.openPull({ branch: "<!channel>" });
  await world.redeliver("pull_request");
  await repo.agentBot.pushTo(pr, { "more.txt": "more" });
  await repo.writer.comment(pr, `/kotharo approve ${pr.head}`);
  expect(notices).toHaveLength(1);
  expect(notices[0]).toContain(`<${world.app}${linkIn(await repo.card(pr))}|Open>`);
  expect(notices[0]).not.toContain("<!channel>");
});

test("a local action's notice holds none of the agent's text", async () => {
  const agent = await agentIn(await world.repo());
  const { url } = await agent.ask(
    { kind: "local", action: "run-migration", detail: "private-1", environment: "private-2" },
    "private-3",
  );
  expect(notices).toEqual([expect.stringContaining(`<${url}|Open>`)]);
  expect(notices[0]).toContain("run a migration");
  expect(notices[0] + world.log()).not.toContain("private-");
});

test("a breach gets one notice", async () => {
  const repo = await world.repo({ plan: "free" });
  await repo.writer.push("main", { "direct.txt": "no yes" });
  expect(notices).toEqual([expect.stringContaining(`Breach in \`${repo.fullName}\``)]);
});

test("a notice outlasts the chat's faults, and the log never holds its URL", async () => {
  const repo = await world.repo();
  failures = [0, 429, 503];
  await repo.agentBot.openPull();
  expect(notices).toHaveLength(1);
  expect(world.log()).toContain("KOTHARO_NOTIFY_URL could not be reached");
  expect(world.log()).not.toContain(SECRET);
});

test("a notice that the chat refuses does not hold up the next", async () => {
  const repo = await world.repo();
  failures = [400];
  await repo.agentBot.openPull();
  const second = await repo.agentBot.openPull();
  expect(notices).toEqual([expect.stringContaining(`#${second.number}`)]);
  expect(world.log()).toContain("refused a notice");
});
