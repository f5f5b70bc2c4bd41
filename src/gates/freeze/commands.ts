import { atLeast, type Person } from "../../core/approval/person.ts";
import { BadClause, matchesRepo, parseRepoGlobs, splitClauses } from "../../core/clauses.ts";
import type { Repo } from "../../core/repo.ts";
import { code, count, nameOf, paragraphs } from "../../core/text.ts";
import type { Command, CommandContext } from "../../engine/commands/command.ts";
import { isObserved } from "../../engine/context.ts";
import { People } from "../../engine/people.ts";
import { isProfileRepo } from "../../engine/policy/load.ts";
import { orRefusal, requestInThread } from "../../engine/requests/make.ts";
import { activeRepos } from "../../store/repos.ts";
import { describeFreeze } from "../shared/freezes.ts";
import type { Reach } from "./later-repos.ts";
import { hasExpired } from "./lifecycle.ts";
import { recoverFreezes } from "./markers.ts";
import { freezeRepos, freezeUrl, orderOf } from "./order.ts";
import { proposeThaw, thawRequests } from "./thaw.ts";

const FREEZE = "freeze [for <time>] [in <repo glob>] [because <text>]";
const THAW = "thaw [in <repo glob>] [because <text>]";

export const freeze: Command = {
  name: "freeze",
  who: "writers",
  tightens: true,
  usage: [{ syntax: FREEZE, does: "holds every merge, ref change and deploy at once", who: "maintainers" }],

  run: (context, { attempt: { source, by, at }, words }) =>
    orRefusal("Nothing was frozen", async () => {
      if (!atLeast(await context.people.role(by), "maintain"))
        throw new BadClause(
          `it takes a maintainer or an admin, which ${nameOf(by)} is not. To stop one pull request, use \`/kotharo hold <reason>\``,
        );
      const { clauses, because } = readClauses(words, ["for", "in"], FREEZE);
      const origin = { repoId: context.repo.id, thread: context.thread.number };
      const order = orderOf({ source, origin, by, since: at, time: clauses.for?.join(" "), reason: because });
      if (hasExpired(order, context.api.now())) throw new BadClause("its time was up before Kotharo heard of it");
      const { repos, leftOut, reach } = await reposToFreeze(context, by, clauses.in && parseRepoGlobs(clauses.in));
      // Other repos are counted and not named, since this thread's readers may not be allowed to know of them.
      const isHere = repos.length === 1 && repos[0]?.id === context.repo.id;
      return {
        rereads: true,
        write: (session) => freezeRepos(context, session, repos, order, reach),
        reply: paragraphs(
          `❄️ ${describeFreeze(order, isHere ? "this repo" : count(repos.length, "repo"))}.`,
          `Every merge, ref change and deploy now waits, even with a yes. An admin can release one from its card. To ask for an end, comment \`/kotharo thaw\`. [See what is frozen](${freezeUrl(context)}).`,
          leftOut &&
            `⚠️ Other repos match and are not frozen: ${nameOf(by)} does not maintain them, or Kotharo only observes them.`,
        ),
      };
    }),
};

export const thaw: Command = {
  name: "thaw",
  who: "writers",
  usage: [{ syntax: THAW, does: "asks an admin to end a freeze" }],

  run: (context, { attempt: { source, by, at }, words }) =>
    requestInThread(context, thawRequests, source, async () => {
      const { clauses, because } = readClauses(words, ["in"], THAW);
      await recoverFreezes(context);
      return proposeThaw(context, { by, at, reason: because, globs: clauses.in && parseRepoGlobs(clauses.in) });
    }),
};

function readClauses<Keyword extends string>(
  words: string[],
  keywords: Keyword[],
  syntax: string,
): ReturnType<typeof splitClauses<Keyword>> {
  const found = splitClauses(words, keywords);
  if (found.lead.length === 0) return found;
  throw new BadClause(
    `${code(found.lead.join(" "), 40)} is no part of the command, which is ${code(`/kotharo ${syntax}`)}`,
  );
}

/** An admin of the team profile's repo can freeze any repo. Anyone else can freeze those that they maintain. */
async function reposToFreeze(
  context: CommandContext,
  by: Person,
  globs: string[] | undefined,
): Promise<{ repos: Repo[]; leftOut: boolean; reach?: Reach }> {
  const { api, config, repo: here, store } = context;
  if (!globs && isObserved(context))
    throw new BadClause("`KOTHARO_OBSERVE` has the app only record in this repo, so a freeze would hold nothing");
  if (!globs) return { repos: [here], leftOut: false };

  const matching = (await activeRepos(store.db, here.installationId)).filter((repo) => matchesRepo(globs, repo));
  const mayFreezeAny = isProfileRepo(config, here) && (await context.people.role(by)) === "admin";
  const may = await Promise.all(
    matching.map(
      async (repo) =>
        !isObserved({ config, repo }) && (mayFreezeAny || atLeast(await new People(api, repo).role(by), "maintain")),
    ),
  );
  const repos = matching.filter((_, index) => may[index]);
  if (repos.length === 0)
    throw new BadClause(`${code(globs.join(" "))} matches no repo that Kotharo enforces and ${nameOf(by)} maintains`);
  return { repos, leftOut: repos.length < matching.length, reach: { globs, anyRepo: mayFreezeAny } };
}
