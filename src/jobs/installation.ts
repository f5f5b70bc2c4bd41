// PLACEHOLDER
import type { JobContext } from "./context.ts";

export async function runInstallation(_job: JobContext<"installation">): Promise<void> {}
