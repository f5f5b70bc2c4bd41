import fc from "fast-check";

const SIDES = 1_000_000;

/** Seeded choices. Each step has dice of its own, so what one finds on GitHub never changes what the next one rolls. */
export class Dice {
  private readonly rolls: number[];
  private next = 0;

  constructor(seed: number, count = 12) {
    // Neighbouring seeds start alike, so the first rolls are thrown away.
    this.rolls = fc.sample(fc.nat(SIDES - 1), { seed, numRuns: count + 4, unbiased: true }).slice(4);
  }

  below(limit = SIDES): number {
    return this.rolls[this.next++ % this.rolls.length] % limit;
  }

  chance(share: number): boolean {
    return this.below() < share * SIDES;
  }

  /** Undefined from an empty list. */
  pick<T>(from: readonly T[]): T {
    return from[this.below(Math.max(from.length, 1))];
  }

  weighted<Name extends string>(weights: Record<Name, number>): Name {
    return this.pick(Object.entries<number>(weights).flatMap(([name, weight]) => Array(weight).fill(name)));
  }
}
