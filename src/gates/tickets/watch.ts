// PLACEHOLDER
import type { RepoContext } from "../../jobs/context.ts";

export async function runTicket(_job: RepoContext<"ticket">): Promise<void> {}
