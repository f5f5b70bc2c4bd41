// PLACEHOLDER
import type { RepoContext } from "./context.ts";

export async function runHandoff(_job: RepoContext<"handoff">): Promise<void> {}
