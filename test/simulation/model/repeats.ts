import { commandsOf } from "./answers.ts";
import { breachLinesOf, cardsOf, FORGOTTEN, isBreach, isNotice, repliesOf } from "./cards.ts";
import { APP, isBot, mayWrite } from "./moment.ts";
import { approvedCards } from "./passes.ts";
import type { HistoryRecord } from "./record.ts";

/** Whatever had been done twice by `now`. */
export function* repeats(record: HistoryRecord, now: number): Generator<string> {
  const moment = record.moments[now];
  const cards = cardsOf(moment).map(({ id, thread, about, label }) => {
    if (about.kind !== "merge" && about.kind !== "deploy") return { name: `request ${id}`, thread };
    if (about.kind === "merge") return { name: `the merge of #${thread}`, thread };
    const name = `deployment ${record.cards.find((card) => card.id === id)?.deployment}`;
    return { name, thread, isLeftBehind: label === FORGOTTEN };
  });
  // A restored app asks about a deployment where it belongs now. A card in another thread then stops asking.
  const asking = cards.filter(({ isLeftBehind }) => !isLeftBehind).map(({ name }) => name);
  const byThread = cards.map(({ name, thread }) => `${name} in #${thread}`);
  for (const name of [...doubled(asking), ...doubled(byThread)]) yield `there are two cards for ${name}`;

  const replies = repliesOf(moment);
  const marked = replies.map(({ thread, body }) => `#${thread}: ${body.split("\n").slice(0, 2).join(" ")}`);
  for (const reply of doubled(marked)) yield `a reply was posted twice in ${reply}`;
  const said = [...commandsOf(record), ...record.edits, ...record.answers.filter(({ via }) => via !== "comment")];
  for (const thread of new Set(replies.map(({ thread }) => thread))) {
    const [answered, asked] = [replies.filter((reply) => !isBreach(reply) && !isNotice(reply)), said].map(
      (all) => all.filter((one) => one.thread === thread).length,
    );
    if (answered > asked) yield `#${thread} has ${answered} replies to ${asked} things said`;
  }

  const logged = moment.handoff.map((line) => /deployment \d+/.exec(line)?.[0] ?? line);
  for (const name of doubled(logged)) yield `the handoff log has two lines for ${name}`;

  const breaches = breachLinesOf(moment);
  for (const text of doubled(breaches)) yield `a breach was reported twice: ${text}`;

  for (const { about } of record.cards.filter(({ since }) => since === now)) {
    if (about.kind !== "ref") continue;
    const isSame = ({ ref, to }: { ref: string; to: string }) => ref === about.ref && to.slice(0, 12) === about.to;
    const made = record.cards.filter(
      (card) => card.since <= now && !card.former && card.about.kind === "ref" && isSame(card.about),
    );
    const asks = record.asks.filter(
      (ask) =>
        isSame(ask) &&
        ask.since < now &&
        (isBot(ask.by) || record.span(ask.since, now).some((one) => mayWrite(one, ask.by))),
    );
    if (made.length > asks.length) yield `${made.length} requests on ${about.ref} came of ${asks.length} by writers`;
  }

  for (const move of moment.moves.filter(({ by }) => by === APP)) {
    const isSame = ({ ref, from, to, by }: typeof move) =>
      by === APP && ref === move.ref && from === move.from && to === move.to;
    const times = record.indexes(0, now).filter((at) => record.moments[at].moves.some(isSame));
    const yeses = new Set(times.flatMap((at) => approvedCards(record, move, at)));
    if (yeses.size > 0 && times.length > yeses.size) yield `${move.ref} was changed twice on one yes`;
  }
}

function doubled(names: string[]): string[] {
  return names.filter((name, index) => names.indexOf(name) < index);
}
