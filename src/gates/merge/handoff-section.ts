// PLACEHOLDER
import type { Pull } from "../../github/pull.ts";
import type { ThreadJob } from "../../jobs/thread/job.ts";
import type { Section } from "../../views/view.ts";
import type { Findings } from "../findings.ts";

export async function handoffSection(_job: ThreadJob, _pull: Pull, _findings: Findings): Promise<Section | undefined> {
  return undefined;
}
