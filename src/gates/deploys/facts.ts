import { z } from "zod";
import { Item } from "../../core/approval/request.ts";
import type { ThreadRequest } from "../../core/request.ts";
import { SweepInput } from "../../engine/inputs.ts";
import { Deployment } from "../../github/deployments.ts";
import { CommitPull } from "../../github/shipped.ts";
import { checkpoints } from "../../store/checkpoints.ts";
import { type GateRequests, gateRequests } from "../../store/requests.ts";
import { CommitsBrought } from "../shared/commits-brought.ts";

/** A deployment that waits for this app: an Actions job if it has a run, and otherwise `kotharo gate deploy`. */
export const Held = z.object({ deployment: Deployment, runId: z.number().optional() });
export type Held = z.infer<typeof Held>;

export const DeployFacts = Held.extend({
  /** The open pull request where it is asked about, if it has one. */
  pull: CommitPull.optional(),
  range: CommitsBrought,
  /** The migration item for `range`, its paths if a rule needs them, and the digest of the policy behind both. */
  migration: z.object({ policy: z.string(), item: Item.optional(), paths: z.array(z.string()).optional() }).optional(),
  /** The repo was frozen when the request was made. After the thaw, the level may let the deploy run unasked. */
  madeInFreeze: z.boolean().optional(),
});
export type DeployFacts = z.infer<typeof DeployFacts>;

export type DeployRequest = ThreadRequest<DeployFacts>;

export const deployRequests: GateRequests<DeployRequest> = gateRequests(
  "deploy",
  z.object({ thread: z.number(), facts: DeployFacts }),
);

/** `runId` is the workflow run that GitHub asked about. `succeeded` stays true if the deployment is then deleted. */
export const DeploymentInput = Held.extend({ kind: z.literal("deployment"), succeeded: z.boolean().optional() });
export type DeploymentInput = z.infer<typeof DeploymentInput>;

/** The job that asks about, releases or reports the deployments of one repo. */
export const DEPLOYS = { name: "deploys", input: z.discriminatedUnion("kind", [DeploymentInput, SweepInput]) };

/** A deployment that the app tracks until it has run or ended. Its field names are part of the stored format. */
export const TrackedDeployment = Held.extend({
  succeeded: z.boolean().optional(),
  /** The next run of the deploys job must inspect it. */
  due: z.boolean().optional(),
  /** A sweep found this deployment, so its `deployment_protection_rule` webhook may have been lost. */
  swept: z.boolean().optional(),
  /** The app has posted the link to its request on the workflow run or the deployment. */
  told: z.boolean().optional(),
  /** The id of a request that another job of the same workflow run had waiting when this job began to wait. */
  sharedWith: z.string().optional(),
});
export type TrackedDeployment = z.infer<typeof TrackedDeployment>;

export const DeployTracker = z.object({
  /** Deployments up to this id were made before the app was installed. */
  baseline: z.number(),
  /** The latest id that a sweep has seen. */
  cursor: z.number(),
  sightings: z.array(TrackedDeployment),
});
export type DeployTracker = z.infer<typeof DeployTracker>;

export const deployTracker = checkpoints("repo", "deploy-tracker", DeployTracker);

/** By `environmentKey`: an environment that has had a deployment, with the issue where its requests are asked. */
export const knownEnvironment = checkpoints("repo", "environment", z.object({ issue: z.number().optional() }));

/** GitHub ignores case in an environment's name. */
export function environmentKey(environment: string): string {
  return `environment:${environment.toLowerCase()}`;
}

export function sameEnvironment(one: Deployment, other: Deployment): boolean {
  return environmentKey(one.environment) === environmentKey(other.environment);
}
