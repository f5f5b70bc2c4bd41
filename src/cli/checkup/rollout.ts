import { plainText } from "../../core/cards/plain-text.ts";
import { fullName, type Repo } from "../../core/repo.ts";
import { count } from "../../core/text.ts";
import { readRollout } from "../../gates/grants/rollout/read.ts";
import {
  deedLines,
  headline,
  leftOver,
  PROFILE_ADVICE,
  privateAppOf,
  proposalWords,
} from "../../gates/grants/rollout/text.ts";
import type { Api } from "../../github/api.ts";
import type { Checkup } from "./repos.ts";

const MOST_PROPOSALS = 40;

/** Sums up what would have been held in the observed ones of one owner's repos, and proposes grants. */
export async function checkRollout({ report, config, db }: Checkup, api: Api, repos: Repo[]): Promise<void> {
  const [first] = repos;
  if (!db || !first) return;
  const ids = new Set(repos.map(({ id }) => id));
  const scope = { installationId: first.installationId, mayRead: ({ id }: Repo) => ids.has(id) };
  const rollout = await readRollout({ db, config, api }, { ...scope, maySpanFrom: () => true });
  if (rollout.repos.length === 0) return;

  const { proposals } = rollout;
  const note = (text: string, details?: string[]): void => report.say("note", text, details);
  note(`Roll-out in ${first.owner}: ${headline(rollout)}`);
  for (const { home, terms, seen } of proposals.slice(0, MOST_PROPOSALS)) {
    const words = proposalWords(terms, privateAppOf(rollout, terms) && "<App-ID>");
    note(`Proposed, to ask in ${fullName(home)}: /kotharo grant ${words}`, deedLines(seen).map(plainText));
  }
  if (proposals.length > MOST_PROPOSALS)
    note(`${count(proposals.length - MOST_PROPOSALS, "smaller proposal")} will show once these are accepted.`);
  if (rollout.lacksProfile) note(PROFILE_ADVICE);
  for (const { advice, lines } of leftOver(rollout)) note(`Left: ${plainText(advice)}`, lines.map(plainText));
  if (proposals.length > 0) note(`An admin can accept the proposals with one yes at ${config.publicUrl}/rollout`);
}
