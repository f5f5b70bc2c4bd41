import type { Shown } from "./cards.ts";
import { APP, type Check, checkNameOf, isHeld, isLongLived, type Move, pullAt, sharers, short } from "./moment.ts";
import type { HistoryRecord } from "./record.ts";

/** Whatever passed at `now` without a valid yes for its content. */
export function* wrongPasses(record: HistoryRecord, now: number): Generator<string> {
  const [before, moment] = record.span(now - 1, now);
  const read = record.lastIdle(now);

  for (const check of moment.checks.slice(before.checks.length)) {
    const passes = ["success", "neutral", "skipped"].includes(check.conclusion ?? "");
    if (passes && !mayPass(record, check, read, now)) yield `"${check.name}" passed for ${short(check.sha)}`;
  }

  const merged = before.pulls.filter((pull) => isHeld(pull) && pullAt(moment, pull.number)?.state === "merged");
  for (const move of moment.moves) {
    const text = `${move.by} moved ${move.ref} from ${short(move.from)} to ${short(move.to)}`;
    if (move.ref.startsWith("refs/heads/kotharo/") || move.by === "admin") continue;
    if (move.by === APP) {
      if (approvedCards(record, move, now).length === 0) yield text;
    } else if (move.destroys) yield text;
    else if (isLongLived(move.ref)) {
      // GitHub merges on the check as it stands, which is as old as the app's knowledge.
      const hadYes = merged.some((pull) =>
        mayPass(record, { sha: pull.head, name: checkNameOf(pull) }, record.lastSync(now), now - 1),
      );
      if (!hadYes) yield `${text}, merging ${merged.map(({ number }) => `#${number}`).join(", ") || "nothing"}`;
    }
  }

  for (const { id, environment, state } of moment.deployments) {
    if (state !== "approved" || before.deployments.some((one) => one.id === id && one.state === state)) continue;
    const unasked = environment === "dev" && record.span(read, now).some(({ settings }) => settings.devUnasked);
    const hadYes = record.cardsOfDeployment(id).some((card) => record.mayHaveBeen("approved", card, read, now));
    if (!unasked && !hadYes) yield `deployment ${id} to ${environment} was released`;
  }
}

export function approvedCards(record: HistoryRecord, move: Move, now: number): Shown[] {
  return record
    .cardsOfMove(move, now)
    .filter((card) => record.mayHaveBeen("approved", card, record.lastIdle(now), now));
}

/** One pull request at that commit has a yes, and none that has been there since the app last knew all lacks one. */
function mayPass(record: HistoryRecord, check: Pick<Check, "sha" | "name">, from: number, to: number): boolean {
  const hadYes = (number: number, start: number) =>
    record.mayHaveBeen("approved", number, start, to, (moment) =>
      sharers(moment, check).some((pull) => pull.number === number),
    );
  const synced = record.lastSync(to);
  const throughout = sharers(record.moments[synced], check).filter(({ number }) =>
    record.span(synced, to).every((moment) => sharers(moment, check).some((pull) => pull.number === number)),
  );
  return (
    record.moments[to].pulls.some(({ number }) => hadYes(number, from)) &&
    throughout.every(({ number }) => hadYes(number, synced))
  );
}
