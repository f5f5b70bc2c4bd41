import type { Need } from "../../core/approval/decide.ts";
import { teamsOf } from "../../core/approval/rules.ts";
import type { Decision, View } from "../../core/cards/view.ts";
import type { Request } from "../../core/request.ts";
import type { RepoContext } from "../../engine/context.ts";
import { listCollaborators, listTeamMembers } from "../../github/access.ts";
import { type Announcement, findAnnouncement } from "../../store/announcements.ts";
import { findRequest } from "../../store/requests.ts";
import type { Db } from "../../store/store.ts";
import { type Approver, waitingNeeds } from "./audience.ts";

/** A request that is ready for a yes. */
export interface WaitingRequest extends Announcement {
  request: Request;
  decision: Decision;
  view: View;
  needs: Need[];
}

export async function findWaiting(db: Db, requestId: string): Promise<WaitingRequest | undefined> {
  const request = await findRequest(db, requestId);
  const announcement = await findAnnouncement(db, requestId);
  const { decision, view } = request ?? {};
  if (request?.state !== "waiting" || !decision || !view || !announcement) return undefined;
  const needs = waitingNeeds(decision);
  return needs.length > 0 ? { ...announcement, request, decision, view, needs } : undefined;
}

/** The humans with access to the repo now. One call, and one for each team that is named, for every hundred people. */
export async function readApprovers(
  { api, repo }: RepoContext,
  { needs, agents }: WaitingRequest,
): Promise<Approver[]> {
  const members = new Map<string, Set<number>>();
  for (const team of new Set(needs.flatMap(({ rule }) => teamsOf(rule)))) {
    // An installation cannot read another org's teams.
    if (!team.startsWith(`${repo.owner.toLowerCase()}/`)) continue;
    members.set(team, new Set((await listTeamMembers(api, team)).map(({ id }) => id)));
  }
  return (await listCollaborators(api, repo))
    .filter(({ person }) => !person.bot && !agents.includes(person.login.toLowerCase()))
    .map(({ person, role }) => {
      const teams = [...members].filter(([, ids]) => ids.has(person.id)).map(([team]) => team);
      return { person, standing: { role, teams } };
    });
}
