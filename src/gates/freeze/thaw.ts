import { z } from "zod";
import { Person } from "../../core/approval/person.ts";
import { approvers } from "../../core/cards/card.ts";
import type { Ending } from "../../core/cards/view.ts";
import { matchesRepo } from "../../core/clauses.ts";
import { digestOf } from "../../core/digest.ts";
import { fullName } from "../../core/repo.ts";
import type { Request } from "../../core/request.ts";
import { bullets, code, count, list, nameOf, oneLine } from "../../core/text.ts";
import { DAY_MS } from "../../core/time.ts";
import { AskRefused } from "../../engine/ask.ts";
import type { RepoContext } from "../../engine/context.ts";
import type { Gate } from "../../engine/gate.ts";
import { isProfileRepo } from "../../engine/policy/load.ts";
import { type RequestLimit, whyTooMany } from "../../engine/requests/limits.ts";
import type { Proposal } from "../../engine/requests/make.ts";
import { activeRepos } from "../../store/repos.ts";
import { type GateRequests, gateRequests } from "../../store/requests.ts";
import { describeFreeze, type Freeze, freezesIn } from "../shared/freezes.ts";
import { endFreeze } from "./lifecycle.ts";

const ThawFacts = z.object({
  /** The freezes that it would end, each in one repo. A later freeze needs a thaw of its own. */
  targets: z.array(z.object({ id: z.string(), repoId: z.number() })).min(1),
  requester: Person,
  reason: z.string().optional(),
});
type ThawFacts = z.infer<typeof ThawFacts>;
type ThawRequest = Request<ThawFacts>;

export const thawRequests: GateRequests<ThawRequest> = gateRequests("thaw", z.object({ facts: ThawFacts }));

const LIMIT: RequestLimit = { noun: "requests to thaw", person: 10, repo: 50 };
const THAWED: Ending = { state: "done", label: "Thawed", text: "The freeze has ended. Earlier yeses count again." };
const OVER: Ending = { state: "closed", label: "Not frozen", text: "The freeze has ended already." };

export const thawGate: Gate<ThawRequest> = {
  requests: thawRequests,
  // A thaw request never expires. This has sweeps read it, so that it closes if its freezes have ended elsewhere.
  expiresAfterMs: DAY_MS,
  askerOf: ({ facts }) => facts.requester,

  async read(context, { id, state, facts }) {
    const freezes = await stillInForce(context, facts);
    if (freezes.length === 0) return state === "approved" ? THAWED : OVER;
    const repoIds = new Set(facts.targets.map(({ repoId }) => repoId));
    const what =
      repoIds.size === 1 && repoIds.has(context.repo.id) ? code(fullName(context.repo)) : count(repoIds.size, "repo");
    const text = `Thaw ${what}. Whatever has a yes, or needs none, then goes ahead at once`;
    const orders = [...new Map(freezes.map((freeze) => [freeze.id, freeze])).values()];
    return {
      facts,
      sha: null,
      question: {
        content: digestOf(facts.targets),
        handle: id,
        items: [{ id: "thaw", action: "pass-risk-gate", kind: "plain", role: "admin", text }],
        involved: [{ id: facts.requester.id, as: "requester" }],
        scope: { authorIds: [facts.requester.id], notAbout: ["paths", "branches", "environments"] },
      },
      description: {
        title: `thaw ${what}`,
        requester: facts.requester,
        notes: [`Asked by ${nameOf(facts.requester)}${facts.reason ? `: ${code(facts.reason)}` : ""}.`],
        sections: [
          { title: "What it ends", open: true, body: bullets(orders.map((one) => `${describeFreeze(one, "it")}.`)) },
        ],
      },
    };
  },

  async carryOut(context, { id, state, facts, decision: { verdict } }) {
    if (state !== "approved") return undefined;
    const actor = verdict.items[0]?.needs.find(({ rule }) => rule.role === "admin")?.by[0];
    const how = `was thawed after a yes from ${list(approvers(verdict).map((login) => nameOf({ login })))}`;
    await endTargets(context, facts, { requestId: id, actor, how });
    return THAWED;
  },

  restore: {
    hadCard: ({ createdAt }, { title }, card) => card.title === title && card.at >= createdAt,
    async recover(context, { id, facts }, _shownId, { label }) {
      const how = "was thawed before the database was restored, as the request's card shows";
      if (label === THAWED.label) await endTargets(context, facts, { requestId: id, how });
    },
  },
};

interface WantedThaw {
  by: Person;
  at: number;
  reason?: string;
  globs?: string[];
  /** Only the freeze with this id. */
  freezeId?: string;
}

/**
 * A request to end the freezes that hold this repo or were ordered in it, or the open one for the same. The team
 * profile's repo can name any repos. Throws `AskRefused` if there is nothing to ask.
 */
export async function proposeThaw(
  { config, repo, store }: RepoContext,
  { by, at, reason, globs, freezeId }: WantedThaw,
): Promise<Proposal<ThawRequest>> {
  const repos = (await activeRepos(store.db, repo.installationId)).filter((one) => !globs || matchesRepo(globs, one));
  const reachesAll = globs !== undefined && isProfileRepo(config, repo);
  const repoIds = repos.map(({ id }) => id);
  const targets = (await freezesIn(store.db, repoIds))
    .filter(({ id, since }) => since <= at && id === (freezeId ?? id))
    .filter(({ repoId, origin }) => reachesAll || repoId === repo.id || origin.repoId === repo.id)
    .map(({ id, repoId }) => ({ id, repoId }))
    .sort((one, other) => one.id.localeCompare(other.id) || one.repoId - other.repoId);
  if (targets.length === 0)
    throw new AskRefused(
      globs ? "no repo that matches was frozen from here. Ask in the frozen repo itself." : "this repo is not frozen.",
    );

  const open = await thawRequests.open(store.db, repo.id);
  const same = open.find(({ facts }) => digestOf(facts.targets) === digestOf(targets));
  if (same) return same;
  const tooMany = whyTooMany(LIMIT, open, ({ facts }) => facts.requester.id === by.id);
  if (tooMany) throw new AskRefused(tooMany);
  const facts = { targets, requester: by, reason: oneLine(reason ?? "") || undefined };
  return { repoId: repo.id, sha: null, facts, createdAt: at };
}

async function stillInForce({ store }: RepoContext, { targets }: ThawFacts): Promise<Freeze[]> {
  const repoIds = targets.map(({ repoId }) => repoId);
  const all = await freezesIn(store.db, repoIds);
  return all.filter(({ id, repoId }) => targets.some((target) => target.id === id && target.repoId === repoId));
}

async function endTargets(
  context: RepoContext,
  facts: ThawFacts,
  entry: { requestId: string; how: string; actor?: Person },
): Promise<void> {
  const freezes = await stillInForce(context, facts);
  await context.store.transaction(async (session) => {
    for (const freeze of freezes) await endFreeze(session, freeze, { ...entry, at: context.api.now() });
  });
}
