import { beforeAll, expect, test } from "@jest/globals";
import { useWorld } from "../scenarios/harness/jest.ts";
import { Description } from "./descriptions.ts";
import { tour } from "./tour.ts";
import { replyProblems, webhookProblems } from "./validate.ts";

const world = useWorld({ replicas: 0, record: true });
const [rest, webhooks] = [new Description("openapi"), new Description("openapi-webhooks")];

beforeAll(() => tour(world));

test("the sandbox's replies have GitHub's shapes", () => {
  const calls = (world.hub.traffic ?? []).filter(({ template }) => template !== "/graphql");
  expect([...new Set(calls.flatMap((call) => replyProblems(rest, call)))]).toEqual([]);
});

test("the sandbox's webhooks have GitHub's shapes", () => {
  expect([...new Set(world.hub.webhooks.made.flatMap((webhook) => webhookProblems(webhooks, webhook)))]).toEqual([]);
});
