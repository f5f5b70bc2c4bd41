import { readFileSync } from "node:fs";
import { usageTable } from "../../src/commands/help.ts";
import { COMMANDS } from "../../src/commands/index.ts";

test("the manual's table of commands is the one that help prints", () => {
  expect(readFileSync("docs/commands.md", "utf8")).toContain(usageTable(COMMANDS));
});
