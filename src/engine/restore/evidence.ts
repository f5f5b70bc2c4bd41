import { parseCard } from "../../core/cards/parse-card.ts";
import type { Ending } from "../../core/cards/view.ts";
import { ownLogin } from "../../github/api.ts";
import { findIssueTitled, isOwnText, listCommentsBy } from "../../github/own-records.ts";
import type { Gap } from "../../store/restored.ts";
import type { RepoContext } from "../context.ts";
import { readGap } from "./gap.ts";

// Looks on GitHub for what the app did in the gap: the time between a backup and its restore.

/** An issue that the app opened in the gap. Its cards and denials are there, so it must not be opened again. */
export async function issueFromGap(context: RepoContext, title: string): Promise<number | undefined> {
  const gap = await readGap(context);
  if (!gap) return undefined;
  const login = await ownLogin(context.github);
  return findIssueTitled(context.api, context.repo, { login, title, by: gap.until });
}

type Fits = (ending: Ending, body: string) => boolean;

/** The cards that the app left in the gap with an ending that fits. */
export async function endedCards(
  { api, repo, github }: RepoContext,
  gap: Gap,
  fits: Fits,
): Promise<{ requestId: string; body: string }[]> {
  const { slug } = await github.identity();
  const cards = [];
  for (const comment of await listCommentsBy(api, repo, `${slug}[bot]`, gap.from)) {
    const card = comment.at <= gap.until ? parseCard(comment.body) : undefined;
    if (card?.ending && fits(card.ending, comment.body) && (await isOwnText(api, slug, comment)))
      cards.push({ requestId: card.requestId, body: comment.body });
  }
  return cards;
}

export async function hasEndedCard(context: RepoContext, gap: Gap, fits: Fits): Promise<boolean> {
  return (await endedCards(context, gap, fits)).length > 0;
}
