import type { Octokit } from "@octokit/rest";
import { expect, test } from "vitest";
import { isCutOff } from "../../src/github/connection.ts";
import { graphql } from "../../src/github/graphql.ts";

function read(type: string, ...path: (string | number)[]) {
  const data = { pull: { author: null, tickets: { nodes: [{ number: 1 }, { number: 2, owner: null }] } } };
  const rest = { graphql: () => Promise.reject({ data, errors: [{ type, path }] }) } as unknown as Octokit;
  return graphql<typeof data>(rest, "", {}, { mayBeForbidden: ["tickets"] });
}

test("an item that is partly forbidden is dropped whole, and its list counts as cut off", async () => {
  const { tickets } = (await read("FORBIDDEN", "pull", "tickets", "nodes", 1, "owner")).pull;
  expect(tickets.nodes).toEqual([{ number: 1 }, null]);
  expect(isCutOff(tickets)).toBe(true);
});

test("a list that is forbidden as a whole counts as cut off", async () => {
  expect(isCutOff((await read("FORBIDDEN", "pull", "tickets")).pull.tickets)).toBe(true);
});

test("a forbidden field that took its parent with it fails the read, as the parent would seem deleted", async () => {
  const reply = { data: { pull: null }, errors: [{ type: "FORBIDDEN", path: ["pull", "tickets"] }] };
  const rest = { graphql: () => Promise.reject(reply) } as unknown as Octokit;
  await expect(graphql(rest, "", {}, { mayBeMissing: ["pull"], mayBeForbidden: ["tickets"] })).rejects.toBe(reply);
});

test("any other error still fails the read", async () => {
  await expect(read("FORBIDDEN", "pull", "author")).rejects.toBeDefined();
  await expect(read("INTERNAL", "pull", "tickets")).rejects.toBeDefined();
});
