import { looksLikeHandle, SHORTEST_HANDLE } from "../../core/approval/target.ts";
import { BadClause } from "../../core/clauses.ts";
import { fullName } from "../../core/repo.ts";
import { bullets, code, nameOf, paragraphs } from "../../core/text.ts";
import type { Command, CommandLine } from "../../engine/commands/command.ts";
import type { RepoContext } from "../../engine/context.ts";
import type { ThreadContext } from "../../engine/gate.ts";
import { profileRepoOf } from "../../engine/policy/load.ts";
import { requestUrl } from "../../engine/requests/judge.ts";
import { orRefusal } from "../../engine/requests/make.ts";
import type { Effect } from "../../engine/requests/open-request.ts";
import { endGrant, type WantedGrant } from "../shared/grants/lifecycle.ts";
import { grantsAround } from "../shared/grants/table.ts";
import type { Grant } from "../shared/grants/terms.ts";
import { termsText } from "../shared/grants/text.ts";
import { checkGrantRequest, findSameGrantRequest, renewalOf, resolveGrant } from "./ask.ts";
import { exemptionLines, grantLine, listGrants } from "./list.ts";
import { GRANT_SYNTAX, parseGrant } from "./parse.ts";
import { type GrantFacts, grantRequests } from "./requests.ts";

const MOST_LISTED = 100;

export const grantCommand: Command = {
  name: "grant",
  who: "writers",
  usage: [
    { syntax: GRANT_SYNTAX, does: "asks for a yes in advance: `rewrite`, `move-tag`, `deploy`, `push` or `merge`" },
  ],
  run: (context, line) =>
    askInThread(context, line, async () => [await resolveGrant(context, parseGrant(line.rest), line.attempt.by)]),
};

export const grantsCommand: Command = {
  name: "grants",
  who: "writers",
  usage: [{ syntax: "grants", does: "lists the grants and the operator's exemptions" }],
  async run(context) {
    const grants = await listGrants(context.store.db, context, context.api.now());
    const exemptions = exemptionLines(context.config, context.repo.owner);
    return {
      reply: paragraphs(
        "### Grants",
        grants.length > 0
          ? paragraphs(
              bullets(grants.map(grantLine), MOST_LISTED),
              "End one with `/kotharo end <id>`, or renew it with `/kotharo renew <id>`.",
            )
          : "This repo has none. To ask for one, write for example `/kotharo grant rewrite feature/** for 30d`.",
        exemptions.length > 0 && paragraphs("**The operator's exemptions**", bullets(exemptions)),
      ),
    };
  },
};

export const endCommand: Command = {
  name: "end",
  who: "writers",
  tightens: true,
  usage: [{ syntax: "end <id>…", does: "ends grants at once" }],
  run: (context, { words, attempt: { by } }) =>
    orRefusal("Nothing was ended", async () => {
      const grants = await grantsNamed(context, words);
      const lines = grants.map(({ id, ended, terms }) =>
        ended
          ? `The grant ${code(id)} had already ended, because ${ended.why}.`
          : `✅ The grant ${code(id)} has ended. It let ${termsText(terms)}. To ask for it again, comment ${code(`/kotharo renew ${id}`)}.`,
      );
      return {
        reply: paragraphs(...lines),
        rereads: true,
        async write(session) {
          for (const grant of grants) await endGrant(context, session, grant, { why: `${nameOf(by)} ended it`, by });
        },
      };
    }),
};

export const renewCommand: Command = {
  name: "renew",
  who: "writers",
  usage: [{ syntax: "renew <id>…", does: "asks for grants again, with one yes for all" }],
  run: (context, line) =>
    askInThread(context, line, async () =>
      (await grantsNamed(context, line.words)).map((grant) => renewalOf(grant, context.policy)),
    ),
};

/** Asking does not count as the asker's yes. */
function askInThread(
  context: ThreadContext,
  { attempt }: CommandLine,
  read: () => Promise<WantedGrant[]>,
): Promise<Effect> {
  return orRefusal("No request was made", async () => {
    const facts: GrantFacts = { wanted: await read(), requester: attempt.by };
    const same = await findSameGrantRequest(context, facts);
    if (same) {
      const where = same.thread === undefined ? `on [its page](${requestUrl(context, same.id)})` : `in #${same.thread}`;
      throw new BadClause(
        `the same one, ${code(same.id)}, ${same.state === "denied" ? "was denied" : "waits"} ${where}`,
      );
    }
    await checkGrantRequest(context, facts);
    const place = { repoId: context.repo.id, thread: context.thread.number, key: attempt.source };
    return { write: ({ db }) => grantRequests.add(db, { ...place, sha: null, facts, createdAt: attempt.at }) };
  });
}

/** The grants approved in this repo that these ids, or their first seven digits or more, name. */
async function grantsNamed({ store, repo, config }: RepoContext, words: string[]): Promise<Grant[]> {
  const typed = words.flatMap((word) => word.toLowerCase().replace(/[`.]/g, "").split(",")).filter(Boolean);
  const remark = typed.findIndex((word) => !looksLikeHandle(word) || word.length < SHORTEST_HANDLE);
  const ids = remark < 0 ? typed : typed.slice(0, remark);
  if (ids.length === 0) throw new BadClause("give a grant's id, which `/kotharo grants` lists");
  const known = await grantsAround(store.db, repo, 0);
  const grants = ids.flatMap((id) => {
    const matches = known.filter((grant) => grant.id.startsWith(id));
    if (new Set(matches.map(({ requestId }) => requestId)).size !== 1)
      throw new BadClause(`this repo has no grant ${code(id)}, or several. Copy the whole id from \`/kotharo grants\``);
    if (matches.some(({ repoId }) => repoId !== repo.id))
      throw new BadClause(
        `${code(id)} covers several repos. Write this in ${code(fullName(profileRepoOf(config, repo)))}, where it was approved`,
      );
    return matches;
  });
  return [...new Set(grants)];
}
