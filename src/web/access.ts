import { z } from "zod";
import { atLeast, ROLES, type Role } from "../core/approval/person.ts";
import { accessStamp } from "../store/overview.ts";
import { findAccess, saveAccess } from "../store/sessions.ts";
import type { Visit } from "./context.ts";

const TRUSTED_MS = 2 * 60_000;

export interface Access {
  /** By repo id. A repo that is missing is one they cannot read. */
  roles: Map<number, Role>;
  teams: string[];
  /** The accounts where the app is suspended. `roles` has none of their repos. */
  suspended: string[];
}

const StoredAccess = z.object({
  stamp: z.string(),
  readAt: z.number(),
  roles: z.array(z.tuple([z.number(), z.enum(ROLES)])),
  teams: z.array(z.string()),
  suspended: z.array(z.string()).default([]),
});

/** For the pages that list many repos. It is kept with the session, so it costs no call for each row or page. */
export async function accessOf(c: Visit): Promise<Access> {
  const { db } = c.var.services.store;
  const { github, sessionId } = c.var.visitor;
  const [stamp, readAt] = [await accessStamp(db), Date.now()];
  let kept = await findAccess(db, sessionId, StoredAccess);
  if (kept?.stamp !== stamp || readAt - kept.readAt > TRUSTED_MS) {
    const [{ roles, suspended }, teams] = await Promise.all([github.roles(), github.teams()]);
    kept = { stamp, readAt, roles, teams, suspended };
    await saveAccess(db, sessionId, kept);
  }
  return { roles: new Map(kept.roles), teams: kept.teams, suspended: kept.suspended };
}

export function hasRoleSomewhere({ roles }: Access, least: Role): boolean {
  return [...roles.values()].some((role) => atLeast(role, least));
}
