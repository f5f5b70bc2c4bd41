import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { useWorld } from "../scenarios/harness/use-world.ts";
import { apiOf } from "../web/agent.ts";
import { launch, visit } from "./chromium.ts";

const world = useWorld();
let browser: Browser;

beforeAll(async () => {
  browser = await launch();
  await world.repo();
});
afterAll(() => browser?.close());

test.each([
  ["ticked", "writer", 1, "This is on."],
  ["unticked", "writer2", 0, "This is off."],
])("someone without a passkey pairs with one press, the box %s", async (box, login, passkeys, state) => {
  const { url, code, secret } = (await apiOf(world)("POST", "/pairings", { machine: "ana-laptop" })).data;
  const person = await visit(browser, url, login);
  await person.sees(code);
  if (box === "unticked") await person.page.getByLabel("Only my passkey").uncheck();
  await person.button("Pair this machine").click();
  await person.sees(state);
  expect(await person.keys()).toHaveLength(passkeys);
  expect((await apiOf(world)("POST", "/pairings/collect", { secret })).data).toMatchObject({ state: "paired", login });
  expect(person.complaints).toEqual([]);
});
