// PLACEHOLDER
import type { RepoContext } from "../../jobs/context.ts";

export async function runRefs(_job: RepoContext<"refs">): Promise<void> {}
