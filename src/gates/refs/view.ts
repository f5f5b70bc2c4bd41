import type { Item } from "../../core/approval/request.ts";
import type { Description, Section, ShownCommits } from "../../core/cards/view.ts";
import { isTag, NO_SHA, type RefSwap, shortName } from "../../core/refs.ts";
import { bullets, code, codeList, count, list, nameOf, paragraphs, short } from "../../core/text.ts";
import { DAY_MS } from "../../core/time.ts";
import { agentsWords } from "../../engine/ask.ts";
import type { CommitLine, CommitRange } from "../../github/ref-history.ts";
import { BACKUP_DAYS } from "../shared/backups.ts";
import { type Loss, REQUEST_DAYS, type RefChange, type RefFacts, type RefRequest, swapsOf } from "./facts.ts";

const COMMITS_SHOWN = 20;
const REFS_IN_TITLE = 5;

/** "branch `x`" or "tag `x`". */
export function refText(ref: string): string {
  return `${isTag(ref) ? "tag" : "branch"} ${code(shortName(ref))}`;
}

/** A change whose loss has been read. */
export type ReadChange = RefChange & { loss: Loss };

export function describeRequest(
  facts: Omit<RefFacts, "changes"> & { changes: ReadChange[] },
  createdAt: number,
): Description {
  const { kind, changes, requester, backup, agent } = facts;
  const several = changes.length > 1;
  const expiry = new Date(createdAt + REQUEST_DAYS * DAY_MS).toISOString().slice(0, 10);
  const undo = backup
    ? `It can be undone for ${BACKUP_DAYS} days.`
    : "⚠️ **No backup is kept, so it cannot be undone.**";
  const about = (text: string, { swap }: RefChange): string => (several ? `${text} (${refText(swap.ref)})` : text);
  return {
    title: titleOf(kind, swapsOf(facts)),
    names: swapsOf(facts).map(({ ref }) => shortName(ref)),
    requester,
    change: changeOf(changes),
    notes: [
      `${requester ? `Asked by ${nameOf(requester)}; expires` : "Expires"} on ${expiry}. ${undo}`,
      ...(several ? ["One yes covers them all. They change together or not at all."] : []),
      ...changes.flatMap((change) => notesOf(change).map((note) => about(note, change))),
      ...(agent?.why ? [agentsWords(agent.why)] : []),
    ],
    sections: changes.flatMap((change) =>
      sectionsOf(change, backup).map((section) => ({ ...section, title: about(section.title, change) })),
    ),
  };
}

/** What one force-push brings. After a clean rebase that would be the base's commits, so it gives only the new tip. */
function changeOf([first, ...others]: ReadChange[]): ShownCommits | undefined {
  if (!first || others.length > 0 || first.swap.to === NO_SHA || isTag(first.swap.ref)) return undefined;
  const { swap, loss } = first;
  const brings = swap.from !== NO_SHA && loss.gained?.total && !loss.sameAgainst && !loss.lost.unrelated;
  return { from: brings ? swap.from : undefined, to: swap.to };
}

function notesOf({ swap, loss, impact }: ReadChange): string[] {
  const notes = [
    loss.lost.unrelated && swap.to !== NO_SHA && "⚠️ **The new commit shares no history with the old one.**",
    (loss.lost.tooLarge || loss.gained?.tooLarge) &&
      "The change is too large for GitHub to compare, so the commits below may include some that stay.",
    loss.dropsAnnotation && "The tag is annotated now. It would become a plain tag, without its message or signature.",
    loss.inUse && "⚠️ GitHub closes the open pull requests that come from this branch or go into it.",
    isTag(swap.ref) && swap.to !== NO_SHA && "A tag that is made or moved can start a release workflow.",
    ...(impact?.notes ?? []),
  ];
  return notes.filter((note) => typeof note === "string");
}

function sectionsOf({ loss, impact }: ReadChange, backup: boolean): Section[] {
  const isSame = loss.sameAgainst !== undefined;
  return [
    // `--no-backup` is for purging secrets, which may be in a commit's message, so hide the subjects then.
    ...commitSection(isSame ? "Commits rewritten" : "Commits lost", loss.lost, { open: !isSame, subjects: backup }),
    ...commitSection("Commits gained", loss.gained, { open: false, subjects: true }),
    ...(impact?.sections ?? []),
  ];
}

/** The action itself, then one item for each other action whose approval rules it must meet. */
export function itemsOf(
  kind: RefFacts["kind"],
  { swap, loss, impact }: ReadChange,
  defaultBranch: string,
): [Item, ...Item[]] {
  const { ref, from, to } = swap;
  const { lost, gained } = loss;
  if (to === NO_SHA) {
    const trunk = code(defaultBranch);
    const cost = lost.total > 0 ? `with **${whose(lost)}** that ${trunk} lacks` : `whose commits are all on ${trunk}`;
    return [plain(kind, "delete-ref", `Delete ${refText(ref)} at ${code(short(from))}, ${cost}`)];
  }

  const action =
    from === NO_SHA ? `Make ${refText(ref)} again at` : `Move ${refText(ref)} from ${code(short(from))} to`;
  const items: [Item, ...Item[]] = [plain(kind, "force-push", `${action} ${code(short(to))}`)];
  if (lost.total > 0) {
    const text = loss.sameAgainst
      ? `Rewrite ${whose(lost)}. Against ${code(loss.sameAgainst)}, **the change is the same**`
      : `Drop **${whose(lost)}**`;
    items.push(plain("rewrite-history", "rewrite-history", text));
  }
  if (isTag(ref) && from !== NO_SHA) {
    items.push(plain("delete-ref", "delete-ref", `Take the tag off ${code(short(from))}`));
  }
  if (impact) {
    const brings = gained?.total ? `Bring ${whose(gained)} into` : "Change";
    items.push(plain("merge", "merge", `${brings} a long-lived branch, without a pull request`), ...impact.items);
  }
  return items;
}

function plain(id: string, action: Item["action"], text: string): Item {
  return { id, action, kind: "plain", text };
}

export function titleOf(kind: RefFacts["kind"], swaps: RefSwap[]): string {
  const titles = swaps.map((swap) => titleOfOne(kind, swap));
  if (kind !== "delete" || swaps.length === 1) return list(titles, REFS_IN_TITLE);
  const names = swaps.map(({ ref }) => shortName(ref));
  return `delete ${swaps.some(({ ref }) => isTag(ref)) ? "tags" : "branches"} ${codeList(names, REFS_IN_TITLE)}`;
}

function titleOfOne(kind: RefFacts["kind"], swap: RefSwap): string {
  const target = code(short(swap.to));
  switch (kind) {
    case "force-push":
      return `force-push ${code(shortName(swap.ref))} to ${target}`;
    case "move-tag":
      return `move ${refText(swap.ref)} to ${target}`;
    case "delete":
      return `delete ${refText(swap.ref)}`;
    case "restore":
      return swap.to === NO_SHA ? `remove ${refText(swap.ref)} again` : `restore ${refText(swap.ref)} to ${target}`;
  }
}

/** "3 commits by `a` and `b`". */
function whose({ total, commits, tooLarge }: CommitRange): string {
  const authors = [...new Set(commits.map(({ author }) => code(author, 40)))];
  const maybeMore = commits.length < total ? "at least " : "";
  return `${tooLarge ? "up to " : ""}${count(total, "commit")} by ${maybeMore}${list(authors, 5)}`;
}

export function commitText({ sha, subject, author }: CommitLine, showsSubject = true): string {
  return `${short(sha)} ${showsSubject ? `${code(subject, 80)} ` : ""}by ${code(author, 40)}`;
}

function commitSection(
  title: string,
  range: CommitRange | undefined,
  { open, subjects }: { open: boolean; subjects: boolean },
): Section[] {
  if (!range?.total) return [];
  const lines = range.commits.slice(0, COMMITS_SHOWN).map((commit) => commitText(commit, subjects));
  const rest = range.total - lines.length;
  const body = paragraphs(bullets(lines), rest > 0 && `And ${count(rest, "more commit")}.`);
  return [{ title: `${title} (${range.total.toLocaleString("en")})`, body, open }];
}

/** " in #12", or nothing for a request without a thread. */
export function whereAsked({ thread }: RefRequest): string {
  return thread === undefined ? "" : ` in #${thread}`;
}
