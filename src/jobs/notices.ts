// PLACEHOLDER
import type { JobContext } from "./context.ts";

export async function runNotices(_job: JobContext<"notices">): Promise<void> {}
