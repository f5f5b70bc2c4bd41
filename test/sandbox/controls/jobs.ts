import type { Context, Hono } from "hono";
import { z } from "zod";
import { bypassRules, startRun } from "../actions/runs.ts";
import { deploysOf, type Job } from "../model/deploys.ts";
import { found } from "../model/errors.ts";
import type { Hub } from "../model/hub.ts";
import { accountNamed, read, repoNamed } from "./input.ts";

const ENVIRONMENT = z.string().min(1).max(255);

const JOB = z.object({
  repo: z.string(),
  ref: z.string(),
  environment: ENVIRONMENT,
  by: z.string().default("writer"),
  outcome: z.enum(["success", "failure", "running"]).default("success"),
  /** How many such jobs the run starts at once, as a matrix does. */
  parallel: z.int().min(1).max(256).default(1),
  /** The environments of further jobs, each of which needs the one before. */
  later: z.array(ENVIRONMENT).max(20).default([]),
});

/** Deploy jobs. Their runs are cancelled and run again through GitHub's own routes. */
export function jobControls(controls: Hono, hub: Hub): void {
  const jobAt = (c: Context): Job => {
    const jobs = [...hub.repos.values()].flatMap((repo) => deploysOf(hub, repo).runs.flatMap((run) => run.jobs));
    return found(
      jobs.find(({ id }) => String(id) === c.req.param("id")),
      "There is no such job",
    );
  };

  controls.post("/jobs", async (c) => {
    const { repo, ref, environment, by, outcome, parallel, later } = await read(c, JOB);
    const plans = [
      ...Array.from({ length: parallel }, () => ({ environment, outcome, needsPrevious: false })),
      ...later.map((name) => ({ environment: name, outcome, needsPrevious: true })),
    ];
    const run = startRun(hub, repoNamed(hub, repo), accountNamed(hub, by), ref, plans);
    return c.json(jobShape(found(run.jobs[0])), 201);
  });

  controls.get("/jobs/:id", (c) => c.json(jobShape(jobAt(c))));

  controls.post("/jobs/:id/bypass", (c) => {
    bypassRules(hub, jobAt(c));
    return c.json(jobShape(jobAt(c)));
  });
}

function jobShape({ id, state, conclusion, run, deployment, comments }: Job) {
  const jobs = run.jobs.map((job) => job.id);
  return { id, state, conclusion, sha: run.sha, run_id: run.id, deployment_id: deployment?.id ?? null, jobs, comments };
}
