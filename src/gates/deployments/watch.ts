// PLACEHOLDER
import type { RepoContext } from "../../jobs/context.ts";

export async function runDeploys(_job: RepoContext<"deploys">): Promise<void> {}
