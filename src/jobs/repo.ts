// PLACEHOLDER
import type { RepoContext } from "./context.ts";

export async function runRepo(_job: RepoContext<"repo">): Promise<void> {}
