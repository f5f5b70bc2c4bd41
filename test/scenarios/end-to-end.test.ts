import { expect, test } from "vitest";
import { story } from "../contract/story.ts";
import { useWorld } from "./harness/use-world.ts";

const world = useWorld({ inProcess: false });

// Other tests run these in their own process, where a connection or timer that is left open would go unnoticed.
test.each([
  ["audit", 0],
  ["audit verify acme/ended", 0],
  ["db backup ended.db", 0],
  ["keys create writer", 0],
  ["passkeys export", 0],
  ["receipts 0123456789 --database", 1],
])("kotharo %s ends by itself", async (line, code) => {
  if (!world.hub.repo("acme/ended")) await world.repo({ name: "ended" });
  expect(await world.cli(line.split(" "))).toMatchObject({ code });
});

test("the built app, as a process of its own, holds and releases at each gate", () => story(world), 300_000);
