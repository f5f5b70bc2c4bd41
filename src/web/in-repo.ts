import { atLeast, type Role } from "../core/approval/person.ts";
import { plainText } from "../core/cards/plain-text.ts";
import { BadClause } from "../core/clauses.ts";
import { fullName, type Repo } from "../core/repo.ts";
import { AskRefused } from "../engine/ask.ts";
import type { RepoContext } from "../engine/context.ts";
import { activeRepos, findRepo, installationIds } from "../store/repos.ts";
import { accessOf } from "./access.ts";
import { notFound, refuse, type Visit } from "./context.ts";
import { capitalised } from "./pages/parts.tsx";

export interface VisitedRepo {
  repo: Repo;
  role: Role;
  /** GitHub's clock. */
  now: number;
}

/** A 404 unless the visitor can read the repo. Asks GitHub each time. */
export async function visitRepo(c: Visit, repoId: number): Promise<VisitedRepo> {
  const repo = (Number.isSafeInteger(repoId) && (await findRepo(c.var.services.store.db, repoId))) || notFound();
  const { role, now } = await c.var.visitor.github.roleIn(repo);
  return role === "none" ? notFound() : { repo, role, now };
}

/** What the app needs to make a request for a visitor with write access. */
export async function askingContext(c: Visit, { repo, role }: VisitedRepo): Promise<RepoContext> {
  if (!atLeast(role, "write")) refuse(403, "Only someone with write access to this repo can ask for that.");
  if (!repo.active) refuse(409, "Kotharo no longer works in this repo, so it cannot take a request.");
  const { services } = c.var;
  return { ...services, repo, api: await services.github.asInstallation(repo.installationId, "live") };
}

/** Shows the visitor why `work` refused. */
export async function orRefused<T>(work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof BadClause) refuse(400, `Nothing was changed: ${plainText(error.message)}.`);
    if (error instanceof AskRefused) refuse(409, capitalised(error.message));
    throw error;
  }
}

export type RepoWithRole = Repo & { role: Role };

/** The repos that the visitor can read, by name. It goes by the roles kept with the session, unless given `fresh` ones. */
export async function readableRepos(c: Visit, fresh?: Map<number, Role>): Promise<RepoWithRole[]> {
  const { db } = c.var.services.store;
  const roles = fresh ?? (await accessOf(c)).roles;
  const all = await Promise.all((await installationIds(db)).map((id) => activeRepos(db, id)));
  return all
    .flat()
    .map((repo) => ({ ...repo, role: roles.get(repo.id) ?? "none" }))
    .filter(({ role }) => role !== "none")
    .sort((one, other) => fullName(one).localeCompare(fullName(other)));
}
