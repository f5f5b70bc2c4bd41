import type { Step } from "../stage.ts";

export const ENVIRONMENTS = { production: 2, staging: 1, dev: 4 };

export const deploy: Step = async (stage, dice) => {
  const { world, name } = stage.repo;
  const environment = dice.weighted(ENVIRONMENTS);
  const ref = dice.pick(["main", "main", ...stage.openPulls().map((pull) => stage.branchOf(pull))]);
  const job = await world.control("POST", "jobs", { repo: name, ref, environment });
  return `writer starts run ${job.run_id}: deployment ${job.deployment_id} of ${ref} to ${environment}`;
};

/** The run keeps its callback, so an answer that is sent again would reach the new deployment. */
export const deployAgain: Step = async (stage, dice) => {
  const { run } = dice.pick(stage.now.deployments.filter(({ state }) => state !== "waiting").slice(-2)) ?? {};
  return run
    ? stage.call(stage.repo.writer, `starts run ${run} again`, "POST", `actions/runs/${run}/rerun`)
    : undefined;
};
