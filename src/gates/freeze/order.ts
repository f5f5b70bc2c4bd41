import { BadClause, parseDuration } from "../../core/clauses.ts";
import { digestOf } from "../../core/digest.ts";
import { fullName, type Repo } from "../../core/repo.ts";
import { code, count, oneLine } from "../../core/text.ts";
import { DAY_MS } from "../../core/time.ts";
import { notify } from "../../engine/notify.ts";
import type { Services } from "../../engine/services.ts";
import type { Session } from "../../store/store.ts";
import { describeFreeze, type Freeze } from "../shared/freezes.ts";
import { freezeReach, type Reach } from "./later-repos.ts";
import { beginFreeze, type FreezeOrder } from "./lifecycle.ts";

// Ordering a freeze, for both `/kotharo freeze` and the web page.

const LONGEST_DAYS = 365;

interface WantedFreeze extends Pick<Freeze, "origin" | "by" | "since"> {
  /** Unique to the comment line or the form, so that it acts once. */
  source: string;
  /** As typed, such as `2h`. */
  time?: string;
  reason?: string;
}

/** Throws `BadClause` for a time that cannot be used. */
export function orderOf({ source, time, reason, origin, by, since }: WantedFreeze): FreezeOrder {
  const lastsMs = time ? parseDuration(time) : undefined;
  if (lastsMs && lastsMs > LONGEST_DAYS * DAY_MS)
    throw new BadClause(`a freeze can be set for ${LONGEST_DAYS} days at most. Without a time it lasts until a thaw`);
  return {
    ...{ id: digestOf([origin.repoId, source]).slice(0, 12), origin, by: { id: by.id, login: by.login }, since },
    until: lastsMs && since + lastsMs,
    reason: oneLine(reason ?? "") || undefined,
  };
}

/** Freezes the repos together, and sends one chat notice for all. With `reach`, repos that match later are frozen too. */
export async function freezeRepos(
  { config }: Services,
  session: Session,
  repos: Repo[],
  order: FreezeOrder,
  reach?: Reach,
): Promise<void> {
  for (const repo of repos) await beginFreeze(session, repo, order);
  const [repo] = repos;
  if (!repo) return;
  if (reach) await freezeReach(repo.installationId, order.id).set(session.db, reach);
  const text = describeFreeze(order, repos.length === 1 ? code(fullName(repo)) : count(repos.length, "repo"));
  await notify({ config, repo }, session, `freeze:${order.id}`, { text, url: freezeUrl({ config }) });
}

export function freezeUrl({ config }: Pick<Services, "config">): string {
  return `${config.publicUrl}/freeze`;
}
