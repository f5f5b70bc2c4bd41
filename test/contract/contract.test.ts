import { beforeAll, describe, expect, test } from "vitest";
import { useWorld } from "../scenarios/harness/use-world.ts";
import { Description } from "./descriptions.ts";
import { story } from "./story.ts";
import { tour } from "./tour.ts";
import { replyProblems, requestProblems, webhookProblems } from "./validate.ts";

const [rest, webhooks] = [new Description("openapi"), new Description("openapi-webhooks")];

function distinct<T>(items: T[], problemsOf: (item: T) => string[]): string[] {
  expect(items.length).toBeGreaterThan(50);
  return [...new Set(items.flatMap(problemsOf))];
}

describe.each([
  ["the app at work", story, 1],
  ["a tour of the sandbox", tour, 0],
])("%s", (_, play, replicas) => {
  const world = useWorld({ replicas, record: true });
  // GraphQL is checked as it runs, on GitHub's schema.
  const calls = () => (world.hub.traffic ?? []).filter(({ template }) => template !== "/graphql");
  beforeAll(() => play(world), 300_000);

  test("sends only requests that GitHub describes", () => {
    expect(distinct(calls(), (call) => requestProblems(rest, call))).toEqual([]);
  });

  test("gets replies in GitHub's shapes", () => {
    expect(distinct(calls(), (call) => replyProblems(rest, call))).toEqual([]);
  });

  test("sets off webhooks in GitHub's shapes", () => {
    expect(distinct(world.hub.webhooks.made, (webhook) => webhookProblems(webhooks, webhook))).toEqual([]);
  });
});

test("a wrong request, reply or webhook is noticed", () => {
  const template = "/repos/{owner}/{repo}/issues/{issue_number}/comments";
  const call = { method: "POST", template, query: { page: "1" }, request: { text: "Hi" }, status: 201, reply: {} };
  const webhook = { guid: "", event: "push", action: null, installationId: 1, repositoryId: 1, body: "{}" };

  expect(requestProblems(rest, call).join()).toMatch(/no parameter page.*no field text.*required property 'body'/);
  expect(replyProblems(rest, call).join()).toContain("required property 'id'");
  expect(webhookProblems(webhooks, webhook).join()).toContain("required property 'after'");
});
