import fc from "fast-check";
import { expect, test } from "vitest";
import { roundRobin } from "../../src/sweep/round-robin.ts";

test("turns reach every item before any has a second, and only a lone item may cost more than the budget", () => {
  const costs = fc.array(fc.integer({ min: 1, max: 30 }), { minLength: 1, maxLength: 40 });
  fc.assert(
    fc.property(costs, fc.string(), (all, start) => {
      const items = all.map((cost, index) => ({ key: String(index), cost }));
      const order: string[] = [];
      for (let last = start; order.length < items.length; ) {
        const turn = roundRobin(items, last, 20, (item) => item);
        const spent = turn.taken.reduce((sum, { cost }) => sum + cost, 0);
        expect(spent <= 20 || turn.taken.length === 1).toBe(true);
        order.push(...turn.taken.map(({ key }) => key));
        last = turn.last;
      }
      expect(new Set(order.slice(0, items.length)).size).toBe(items.length);
    }),
    { seed: 1 },
  );
});
