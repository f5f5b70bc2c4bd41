// PLACEHOLDER
import type { JobContext } from "./context.ts";

export async function runApp(_job: JobContext<"app">): Promise<void> {}
