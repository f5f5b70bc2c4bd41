import { LRUCache } from "lru-cache";
import { memo } from "./memo.ts";

// Runs the regular expressions that globs compile to. JavaScript's own engine backtracks, so that a short glob can
// keep it busy for years. This one follows all choices at once, and reads each character of a name once.

/** A state of a nondeterministic finite automaton. */
export interface State {
  id: number;
  /** The character that it reads. Without one, `next` is reached for free. */
  reads?: RegExp;
  /** `^`, `$` or `(?=.)`: where in the name it may be passed. */
  anchor?: string;
  next: State[];
}

export class UnsupportedPattern extends Error {}

/** Makes the states for a piece of a pattern, given the state that follows it. */
type Piece = (next: State) => State;

const TOKEN = /\\u[\dA-Fa-f]{4}|\\.|\[(?:\\.|[^\]\\])*\]|\(\?=\.\)|\(\?:?|[*+?]\??|\{\d+(?:,\d*)?\}|./gsu;
/** Lookarounds, backreferences, word boundaries and counted repeats. */
const UNSUPPORTED = /^(?:\(\?$|\\[\dbBck]|\{\d)/;
const ANCHORS = ["^", "$", "(?=.)"];
const MATCHED: State = { id: 0, next: [] };
const characters = memo<RegExp>(1000);
let lastId = 0;

/** The first state for a valid regular expression, which must match a whole name. */
export function compile(source: string, flags: string): State {
  const tokens = (source.match(TOKEN) ?? []).reverse();
  const odd = tokens.find((token) => UNSUPPORTED.test(token));
  if (odd) throw new UnsupportedPattern(`A pattern cannot hold ${odd}`);

  const choice = (): Piece => {
    const options: Piece[][] = [[]];
    for (let token = tokens.pop(); token !== undefined && token !== ")"; token = tokens.pop()) {
      if (token === "|") options.push([]);
      else options.at(-1)?.push(repeated(single(token)));
    }
    return (next) => state(options.map((pieces) => pieces.reduceRight((rest, piece) => piece(rest), next)));
  };
  const single = (token: string): Piece => {
    if (ANCHORS.includes(token)) return (next) => state([next], undefined, token);
    if (token.startsWith("(")) return choice();
    const reads = characters(`${flags}/${token}`, () => new RegExp(token, flags));
    return (next) => state([next], reads);
  };
  const repeated = (piece: Piece): Piece => {
    const sign = tokens.at(-1)?.[0];
    if (sign !== "*" && sign !== "+" && sign !== "?") return piece;
    tokens.pop();
    return (next) => {
      const fork = state([next]);
      const first = piece(sign === "?" ? next : fork);
      fork.next.push(first);
      return sign === "+" ? first : fork;
    };
  };
  return choice()(MATCHED);
}

function state(next: State[], reads?: RegExp, anchor?: string): State {
  return { id: ++lastId, reads, anchor, next };
}

/** All the states that some text leads to, and where each further character has led from there. */
interface Position {
  states: State[];
  after: Map<string, Position>;
}

/** Stands for the character after a name's last. */
const END = "";

/**
 * Tests names against a compiled pattern. A character costs at most one step for each state, and none if it was read
 * at the same position before. Once `maxSteps` are spent, a name that needs more gets undefined.
 */
export function matcher(first: State, maxSteps = Number.POSITIVE_INFINITY): (name: string) => boolean | undefined {
  const start: Position = { states: [first], after: new Map() };
  const positions = new Map<string, Position>();
  let steps = 0;

  const advance = (from: Position, character: string): Position => {
    const passable = [undefined, character === END ? "$" : "(?=.)", from === start ? "^" : undefined];
    const reached = new Set(from.states);
    const states = new Set<State>();
    for (const each of reached) {
      if (each === MATCHED && character === END) states.add(each);
      else if (!passable.includes(each.anchor)) continue;
      else if (!each.reads) for (const next of each.next) reached.add(next);
      else if (each.reads.test(character)) states.add(each.next[0] as State);
    }
    steps += reached.size;
    const key = Float64Array.from(states, ({ id }) => id)
      .sort()
      .join();
    const to = positions.get(key) ?? { states: [...states], after: new Map() };
    positions.set(key, to);
    from.after.set(character, to);
    return to;
  };

  return (name) => {
    let position = start;
    for (const character of [...name, END]) {
      const known = position.after.get(character);
      if (!known && steps > maxSteps) return undefined;
      position = known ?? advance(position, character);
      if (position.states.length === 0) return false;
    }
    return true;
  };
}

/** A matcher gets faster as it is used, and larger. One that has taken this many steps is dropped. */
const KEPT_STEPS = 20_000;
const recentMatchers = new LRUCache<State, ReturnType<typeof matcher>>({ max: 64 });

/** Tests one name, reusing the work of recent calls for the same automaton. */
export function accepts(first: State, name: string): boolean {
  const recent = recentMatchers.get(first) ?? matcher(first, KEPT_STEPS);
  const result = recent(name);
  if (result === undefined) recentMatchers.delete(first);
  else recentMatchers.set(first, recent);
  return result ?? matcher(first)(name) === true;
}
