import { branchRef, isTag, type RefSwap, STAGING_PREFIX, shortName, tagRef } from "../../core/refs.ts";
import { code, codeBlock, paragraphs } from "../../core/text.ts";
import type { Command, CommandLine } from "../../engine/commands/command.ts";
import type { ThreadContext } from "../../engine/gate.ts";
import { requestUrl } from "../../engine/requests/judge.ts";
import { orRefusal } from "../../engine/requests/make.ts";
import type { Effect } from "../../engine/requests/open-request.ts";
import { alreadyText, changesToMake, draftOf, findSame, readSwaps, swapsToRestore, type WantedRef } from "./ask.ts";
import { type RefFacts, refRequests } from "./facts.ts";
import { whereAsked } from "./view.ts";

const NO_BACKUP = "--no-backup";

export const forcePush: Command = {
  name: "force-push",
  who: "writers",
  usage: [
    {
      syntax: "force-push <branch> <sha> [--no-backup]",
      does: "asks to move a branch to any commit; for several, give more pairs",
    },
  ],
  async run(context, line) {
    const words = operands(line);
    if (words.length === 0 || words.length % 2 === 1) return malformed(forcePush);
    const wanted = words.flatMap((word, index) =>
      index % 2 === 0 ? { ref: branchRef(word), to: words[index + 1] } : [],
    );
    return askInThread(context, line, "force-push", () => readSwaps(context, wanted, howToPush));
  },
};

export const deleteRef: Command = {
  name: "delete",
  who: "writers",
  usage: [
    { syntax: "delete branch <name>… [--no-backup]", does: "asks to delete branches" },
    { syntax: "delete tag <name>… [--no-backup]", does: "asks to delete tags" },
  ],
  async run(context, line) {
    const [typed, ...names] = operands(line);
    const sort = typed?.toLowerCase();
    if ((sort !== "branch" && sort !== "tag") || names.length === 0) return malformed(deleteRef);
    const wanted = names.map((name) => ({ ref: sort === "tag" ? tagRef(name) : branchRef(name) }));
    return askInThread(context, line, "delete", () => readSwaps(context, wanted, howToPush));
  },
};

export const moveTag: Command = {
  name: "move-tag",
  who: "writers",
  usage: [{ syntax: "move-tag <name> <sha> [--no-backup]", does: "asks to move a tag" }],
  async run(context, line) {
    const [tag, to, ...extra] = operands(line);
    if (!tag || !to || extra.length > 0) return malformed(moveTag);
    return askInThread(context, line, "move-tag", () => readSwaps(context, [{ ref: tagRef(tag), to }], howToPush));
  },
};

export const restore: Command = {
  name: "restore",
  who: "writers",
  usage: [{ syntax: "restore <id> [--no-backup]", does: "asks to put a branch or a tag back as it was" }],
  async run(context, line) {
    const [id, ...extra] = operands(line);
    if (!id || !/^[0-9a-f]+$/i.test(id) || extra.length > 0) return malformed(restore);
    return askInThread(context, line, "restore", () => swapsToRestore(context, id));
  },
};

export function malformed({ usage }: Command): Effect {
  return refusal(
    paragraphs("the command is written like this.", codeBlock(usage.map(({ syntax }) => `/kotharo ${syntax}`))),
  );
}

/** Makes the request in this thread. Asking does not count as the asker's yes. */
function askInThread(
  context: ThreadContext,
  line: CommandLine,
  kind: RefFacts["kind"],
  read: () => Promise<RefSwap[]>,
): Promise<Effect> {
  const { source, by, at } = line.attempt;
  return orRefusal("No request was made", async () => {
    const swaps = await read();
    const changes = changesToMake(context, swaps);
    if (changes.length === 0) return refusal(alreadyText(swaps));
    const facts: RefFacts = { kind, changes, requester: by, backup: operands(line).length === line.words.length };
    const same = await findSame(context, facts);
    if (same) {
      const where = same.thread === undefined ? ` on [its page](${requestUrl(context, same.id)})` : whereAsked(same);
      return refusal(`the same one, ${code(same.id)}, ${same.state === "denied" ? "was denied" : "waits"}${where}.`);
    }
    const draft = { ...(await draftOf(context, facts)), thread: context.thread.number, key: source, createdAt: at };
    return { write: ({ db }) => refRequests.add(db, draft) };
  });
}

function howToPush({ ref }: WantedRef): string {
  return isTag(ref)
    ? "Push it to a branch first, and give its full SHA."
    : `Give its full SHA or, if it is not pushed yet, ask by pushing it to the branch ${code(STAGING_PREFIX + shortName(ref))}.`;
}

/** A command's words without `--no-backup`. */
function operands({ words }: CommandLine): string[] {
  return words.filter((word) => word.toLowerCase() !== NO_BACKUP);
}

function refusal(why: string): Effect {
  return { reply: `🚫 No request was made: ${why}` };
}
