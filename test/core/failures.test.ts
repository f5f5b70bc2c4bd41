import { expect, test } from "vitest";
import { causesOf, runAllThenThrow } from "../../src/core/failures.ts";
import { RetryLater } from "../../src/core/jobs.ts";

const [first, second, third] = ["first", "second", "third"].map((message) => new Error(message));
const wait = new RetryLater(1000, "a rate limit");
const failWith = (errors) =>
  runAllThenThrow(errors, (error) => (Array.isArray(error) ? failWith(error) : Promise.reject(error)));

test.each([
  ["one failure", [first], [first]],
  ["every failure, also of nested steps", [first, [second, third]], [first, second, third]],
  ["a failure rather than a wait before it", [wait, first], [first]],
  ["a wait when nothing failed", [wait, wait], [wait]],
])("steps that run apart report %s", async (_, errors, causes) => {
  expect(await failWith(errors).catch(causesOf)).toEqual(causes);
});
