import { secondOf } from "../core/approval/denials.ts";
import type { Role } from "../core/approval/person.ts";
import type { Repo } from "../core/repo.ts";
import type { Request } from "../core/request.ts";
import { findRepo } from "../store/repos.ts";
import { findRequest } from "../store/requests.ts";
import type { Db } from "../store/store.ts";
import { notFound, type Visit } from "./context.ts";
import type { VisitedRepo } from "./in-repo.ts";
import { lastKnown } from "./last-known.ts";

export interface Located {
  request: Request;
  repo: Repo;
}

export type Found = Located & VisitedRepo;

const roleOfVisitor = lastKnown<{ role: Role; clockAhead: number }>();

/** The request that the address names. */
export async function findVisible(c: Visit): Promise<Found> {
  const [found] = await findAllVisible(c, [c.req.param("id") ?? ""]);
  return found ?? notFound();
}

/** A 404 unless the visitor can read them all. Asks GitHub for their access each time, once for each repo. */
export function findAllVisible(c: Visit, ids: string[]): Promise<Found[]> {
  const { db } = c.var.services.store;
  const roles = new Map<number, ReturnType<typeof roleIn>>();
  return Promise.all(
    ids.map(async (id) => {
      const { request, repo } = await locate(db, id);
      const asked = roles.get(repo.id) ?? roleIn(c, repo);
      roles.set(repo.id, asked);
      const { role, now } = await asked;
      return role === "none" ? notFound() : { request, repo, role, now };
    }),
  );
}

/** Checks no access. */
export async function locate(db: Db, id: string): Promise<Located> {
  const request = (/^[\da-f]{1,40}$/i.test(id) && (await findRequest(db, id.toLowerCase()))) || notFound();
  return { request, repo: (await findRepo(db, request.repoId)) ?? notFound() };
}

async function roleIn(c: Visit, repo: Repo): Promise<Pick<Found, "role" | "now">> {
  const { role, clockAhead } = await roleOfVisitor(c, repo.id, async () => {
    const { role, now } = await c.var.visitor.github.roleIn(repo);
    return { role, clockAhead: now - Date.now() };
  });
  // In whole seconds, as GitHub gives it, so that answers within one second keep the order in which they came.
  return { role, now: secondOf(Date.now() + clockAhead) * 1000 };
}
