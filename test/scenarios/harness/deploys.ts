import { expect } from "vitest";

export const ENVIRONMENTS = ["production", "staging", "dev"];
export const AUTONOMOUS = { ".claude/kotharo.toml": '[autonomy]\nlevel = "autonomous"\n' };

/** Starts a deploy job as `writer`. */
export async function startJob(world, repo, environment, fields = {}) {
  const job = await world.control("POST", "jobs", { repo: repo.name, ref: "main", environment, ...fields });
  const read = (id = job.id) => world.control("GET", `jobs/${id}`);
  return { ...job, read, state: async (id = job.id) => (await read(id)).state };
}

/** Starts a deploy job, and waits until the app has dealt with it. */
export async function deploy(world, repo, environment, fields = {}) {
  const job = await startJob(world, repo, environment, fields);
  await world.settle();
  return job;
}

export async function issueTitled(repo, words) {
  return (await repo.issues()).find(({ title }) => title.includes(words));
}

export function standingIssue(repo, environment) {
  return issueTitled(repo, `deployments to ${environment}`);
}

/** The cards of a thread whose heading has these words, oldest first, each with its request's id. */
export async function cardsOf(repo, thread, words = ": deploy ") {
  return (await repo.appComments(thread)).flatMap(({ body }) => {
    const [, id, heading] = /^<!-- kotharo:card (\w+) -->\n(.*)/.exec(body) ?? [];
    return heading?.includes(words) ? [{ id, heading, text: body }] : [];
  });
}

export async function lastCard(repo, thread, words?: string) {
  const card = (await cardsOf(repo, thread, words)).at(-1);
  expect(card).toBeDefined();
  return card;
}

/** Deploys main with a yes, so that the environment has a last success. */
export async function deployWithYes(world, repo, environment, fields = {}) {
  const job = await deploy(world, repo, environment, fields);
  const issue = await standingIssue(repo, environment);
  await repo.admin.comment(issue, `/kotharo approve ${(await lastCard(repo, issue)).id}`);
  expect(await job.state()).toBe("approved");
  return issue;
}

export async function entries(repo, event) {
  return (await repo.ledger()).filter((row) => row.event === event);
}

export function deleteIssue(actor, { node_id: id }) {
  return actor.graphql("mutation($id: ID!) { deleteIssue(input: { issueId: $id }) { clientMutationId } }", { id });
}
