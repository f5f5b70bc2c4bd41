import type { World } from "../scenarios/harness/world.ts";
import { chapter, copy, insist, say, show, showCard } from "./screen.ts";

export async function deployStory(world: World): Promise<void> {
  chapter("Deployments");
  const files = { ".claude/kotharo.toml": '[autonomy]\nlevel = "autonomous"\n' };
  const repo = await world.repo({ name: "api", files, environments: ["dev", "production"] });
  const start = (environment: string) =>
    world.step(() => world.control("POST", "jobs", { repo: repo.name, ref: "main", environment }));
  const showJob = async (environment: string, { id }: { id: number }, expected: string): Promise<void> => {
    const { state } = await world.control("GET", `jobs/${id}`);
    show("job", `${environment}: ${state}`);
    insist(state === expected, `the ${environment} job is ${expected}`);
  };

  say("In an autonomous repo, one job deploys to production and another to dev.");
  const [production, dev] = [await start("production"), await start("dev")];
  await showJob("dev", dev, "approved");
  await showJob("production", production, "waiting");
  const [issue] = await repo.issues();
  await showCard(repo, issue);
  await copy(repo, repo.maintainer, issue);
  await showJob("production", production, "approved");
}
