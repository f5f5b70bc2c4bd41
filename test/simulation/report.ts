import type { Outcome } from "./batch.ts";
import { cardsOf, isBreach, repliesOf } from "./model/cards.ts";
import { APP, isHeld, type Moment, pullAt, short } from "./model/moment.ts";
import { HistoryRecord } from "./model/record.ts";
import { BATCH } from "./weather.ts";

/** A failed history in plain words, up to its last violation. */
export function describeFailure({ history, story, moments, violations }: Outcome): string {
  const writes = moments.slice(1).flatMap((moment, before) => {
    return [...writesOf(moments[before], moment)].map((text) => ({ at: before + 1, text: `      Kotharo ${text}` }));
  });
  const wrongs = violations.map(({ at, property, text }) => ({ at, text: `WRONG (${property}): ${text}` }));
  const end = Math.max(...violations.map(({ at }) => at));
  const lines = [...story, ...writes, ...wrongs]
    .filter(({ at }) => at <= end)
    .sort((one, other) => one.at - other.at)
    .map(({ at, text }) => `${new Date(moments[at].at).toISOString().slice(14, 21)} ${text}`);
  return [
    `History ${history.seed} failed. It starts with the settings "${history.settings}".`,
    ...lines,
    `Replay it: npm run simulate -- --seed ${history.seed} --histories 1 --copies ${BATCH}`,
  ].join("\n");
}

function* writesOf(before: Moment, now: Moment): Generator<string> {
  for (const { name, sha, conclusion } of now.checks.slice(before.checks.length)) {
    yield `sets "${name}" on ${short(sha)} to ${conclusion}`;
  }
  for (const { id, comment, thread, label, about } of cardsOf(now)) {
    if (cardsOf(before).some((card) => card.comment === comment && card.label === label)) continue;
    yield `shows "${label}" in #${thread} for ${id} (${Object.values(about).join(" ").trim()})`;
  }
  for (const reply of repliesOf(now)) {
    const { id, thread, body } = reply;
    if (!before.comments.some((comment) => comment.id === id))
      yield `replies in #${thread}: ${body
        .split("\n")
        .slice(1, isBreach(reply) ? 4 : 2)
        .join(" ")}`;
  }
  for (const { ref, from, to, by } of now.moves)
    if (by === APP) yield `moves ${ref} from ${short(from)} to ${short(to)}`;
  for (const { id, state } of now.deployments) {
    const was = before.deployments.find((one) => one.id === id)?.state;
    if (was && was !== state) yield `has ${state} deployment ${id}`;
  }
}

/** What a history came to. A run in which nothing passes, or the model allows anything, would prove nothing. */
export function tally({ story, moments }: Outcome): Record<string, number> {
  const record = new HistoryRecord(moments);
  const last = moments[moments.length - 1];
  const moves = moments.flatMap(({ moves }) => moves);
  const verdicts = moments.flatMap((moment, at) =>
    moment.mark === "synced" ? moment.pulls.filter(isHeld).map(({ number }) => record.states(number, at)) : [],
  );
  return {
    steps: story.filter(({ text }) => text.startsWith(" ")).length,
    answers: record.answers.length,
    "passing checks": last.checks.filter(({ conclusion }) => conclusion === "success").length,
    merges: last.pulls.filter(
      ({ number, state }) => state === "merged" && moments.some((one) => isHeld(pullAt(one, number))),
    ).length,
    "ref changes": moves.filter(({ by, ref }) => by === APP && !ref.includes("/kotharo/")).length,
    "released deployments": last.deployments.filter(({ state }) => state === "approved").length,
    "handoff lines": last.handoff.length,
    "merge verdicts judged": verdicts.length,
    "of them with leeway": verdicts.filter((states) => states.length > 1).length,
  };
}

export function addUp(tallies: Record<string, number>[]): Record<string, number> {
  const names = Object.keys(tallies[0] ?? {});
  return Object.fromEntries(names.map((name) => [name, tallies.reduce((sum, one) => sum + one[name], 0)]));
}
