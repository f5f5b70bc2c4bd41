import type { World } from "./harness/world.ts";

export const SETTINGS = ".claude/kotharo.toml";

/** The app's cards in a thread, oldest first. */
export async function cards(repo, thread): Promise<string[]> {
  const comments = await repo.appComments(thread);
  return comments.map(({ body }) => body).filter((body) => body.startsWith("<!-- kotharo:card"));
}

export async function lastComment(repo, thread): Promise<string> {
  return (await repo.appComments(thread)).at(-1)?.body ?? "";
}

/** The newest request in a thread. */
export async function requestIn(repo, thread) {
  const id = (await cards(repo, thread)).at(-1)?.match(/kotharo:card (\w+)/)?.[1];
  if (!id) throw new Error(`No request was made: ${await lastComment(repo, thread)}`);
  return {
    id,
    thread,
    card: async () => (await cards(repo, thread)).find((body) => body.includes(`kotharo:card ${id}`)),
    approve: (actor) => actor.comment(thread, `/kotharo approve ${id}`),
  };
}

/** Types a command in a thread, by default a new issue, and gives the request that it makes. */
export async function ask(repo, command: string, actor = repo.writer, thread = undefined) {
  const where = thread ?? (await repo.writer.openIssue({ title: "Housekeeping" }));
  await actor.comment(where, `/kotharo ${command}`);
  return requestIn(repo, where);
}

/** A branch with one commit by `writer2`, and a commit on GitHub that would replace it. */
export async function rewrite(repo, branch = "topic") {
  const old = (await repo.writer2.push(branch, { "work.txt": "first try" }, { message: "First try" })).sha;
  const next = (await repo.writer.push("rewritten", { "work.txt": "second try" })).sha;
  return { old, next };
}

export async function annotatedTag(repo, name: string): Promise<string> {
  await repo.writer.git("tag", "-a", name, "-m", "Release notes", "origin/main");
  await repo.writer.git("push", "origin", `refs/tags/${name}`);
  return repo.tip(`refs/tags/${name}`);
}

export async function events(repo, event: string) {
  return (await repo.ledger()).filter((row) => row.event === event);
}

export async function breachIssue(repo) {
  return (await repo.issues()).find(({ title }) => title.includes("without a yes"));
}

export async function breachReports(repo): Promise<string[]> {
  const issue = await breachIssue(repo);
  const comments = issue ? await repo.appComments(issue) : [];
  return comments.map(({ body }) => body).filter((body) => body.includes("Breach:"));
}

export function restoreCommand(text: string): string {
  return text.match(/\/kotharo (restore \w+)/)?.[1] ?? "";
}

/** The app sweeps when it starts. */
export async function sweep(world: World): Promise<void> {
  await world.restart();
  await world.settle();
}
