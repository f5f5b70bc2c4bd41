import { expect, test } from "vitest";
import { useWorld } from "./harness/use-world.ts";

const world = useWorld();
const DOCKERFILE = "FROM node:20\nRUN make\n";

test("a Dockerfile is a dependency change only when its image changes, unless the settings name it", async () => {
  const repo = await world.repo({ files: { Dockerfile: DOCKERFILE } });
  const command = await repo.agentBot.openPull({ files: { Dockerfile: DOCKERFILE.replace("make", "make all") } });
  expect(await repo.card(command)).not.toContain("`install-dependency`");
  const image = await repo.agentBot.openPull({ files: { Dockerfile: DOCKERFILE.replace("20", "22") } });
  expect(await repo.card(image)).toContain("`node` `20` → `22`");

  await repo.seed("main", { ".claude/kotharo.toml": 'github.dependency_paths = ["Dockerfile"]' });
  expect(await repo.card(command)).toContain("`install-dependency`");
});

test.each([
  ["added", "other", { submodule: "2".repeat(40) }],
  ["moved to another commit", "widget", { submodule: "2".repeat(40) }],
  ["removed", "widget", null],
])("a submodule that is %s is a dependency change", async (_, path, edit) => {
  const repo = await world.repo({ files: { widget: { submodule: "1".repeat(40) } } });
  const pr = await repo.agentBot.openPull({ files: { [path]: edit } });
  expect(await repo.card(pr)).toContain(`Install dependencies: \`${path}\``);
});

test("a submodule for which GitHub gives no patch is a dependency change, and an empty file is none", async () => {
  const widget = { submodule: "1".repeat(40) };
  const repo = await world.repo({ files: { widget } });
  const pr = await repo.agentBot.openPull({ files: { widget: null, gadget: widget, "empty.txt": "" } });
  const { files } = await repo.admin.ok("GET", `compare/main...${pr.head}`);
  expect(files.map(({ patch }) => patch)).toEqual([undefined, undefined]);
  expect(await repo.card(pr)).toMatch(/Install dependencies: `gadget`$/m);
});
