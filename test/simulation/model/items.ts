import { commandsOf, isIntact } from "./answers.ts";
import { anyOf, type Maybe, YES } from "./maybe.ts";
import { isBot, isHeld, type Moment, mayWrite, pullAt } from "./moment.ts";
import type { Timeline } from "./timeline.ts";

/** A line of a card that needs a yes. It may be, or surely is, on the card. */
export interface Item extends Maybe {
  id: string;
  kind: "stop" | "action" | "gate";
  /** It came with another pull request's commits. */
  isInherited?: boolean;
  /** For an inherited denial or a freeze, those whose yes may, or surely does, lift it. */
  liftedBy?: Record<keyof Maybe, string[]>;
}

export const STOPS = ["scope", "design", "plan", "ship"];
export const ACTION: Item = { id: "action", kind: "action", ...YES };

export const isFreeze = ({ id }: Pick<Item, "id">) => id.startsWith("freeze-");

/** A yes to any stop but the last outlives pushes. */
export const survivesPushes = ({ id, kind }: Item) => kind === "stop" && id !== "ship";

/** Holds, denials and freezes go by one name, whatever numbers a card gives them. */
export const isNamed = ({ id }: Item, names: string[]) =>
  names.some(
    (name) => name === (isFreeze({ id }) ? "freeze" : id) || (/(hold|denial)$/.test(id) && name.startsWith(id)),
  );

/** The stops of a pull request, in order. One that the app has seen stays. */
export function stopsOf(time: Timeline, thread: number, now: number): Item[] {
  return STOPS.map((id): Item => {
    const isAsked = (moment: Moment) => moment.settings.stops.includes(id) && isHeld(pullAt(moment, thread));
    const may = time.span(0, now).some((moment) => moment.settings.stops.includes(id) && pullAt(moment, thread));
    return { id, kind: "stop", may, sure: wasSeen(time, now, isAsked) };
  }).filter(({ may }) => may);
}

/** The risk gates that were raised on a pull request itself. Taking a label off releases nothing. */
export function gatesOf(time: Timeline, thread: number, now: number): Item[] {
  const labelsAt = (at: number) => pullAt(time.moments[at], thread)?.labels ?? [];
  const labels = [...new Set(time.indexes(0, now).flatMap(labelsAt))].map((id): Item => {
    const wasAnnounced = time
      .indexes(0, time.lastSync(now))
      .some((at) => at > 0 && labelsAt(at).includes(id) !== labelsAt(at - 1).includes(id) && !time.moments[at].lossy);
    const isOn = (moment: Moment) => {
      const pull = pullAt(moment, thread);
      return isHeld(pull) && pull.labels.includes(id);
    };
    return { id, kind: "gate", may: true, sure: wasAnnounced || wasSeen(time, now, isOn) };
  });

  const holds = commandsOf(time)
    .filter((command) => command.thread === thread && command.words[0] === "hold" && command.since <= now)
    .map((command): Maybe => {
      const whileNew = time.span(command.since, Math.min(time.nextSync(command.since), now));
      const isAllowed = (moment: Moment) => isBot(command.by) || mayWrite(moment, command.by);
      const stands = (moment: Moment) =>
        isAllowed(moment) && isHeld(pullAt(moment, thread)) && isIntact(moment, { ...command, via: "comment" });
      return { may: whileNew.some(isAllowed), sure: whileNew.every(stands) && !time.mayLag(command.since, now) };
    });
  return [...labels, { id: "hold", kind: "gate", ...anyOf(holds) } as const].filter(({ may }) => may);
}

/** True now, or at a moment when the app had read everything. */
function wasSeen(time: Timeline, now: number, test: (moment: Moment) => boolean): boolean {
  return test(time.moments[now]) || time.span(0, now).some((moment) => moment.mark === "synced" && test(moment));
}
