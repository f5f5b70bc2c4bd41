import { setTimeout as sleep } from "node:timers/promises";

export async function until(condition: () => unknown) {
  for (const deadline = Date.now() + 60_000; !(await condition()); await sleep(5)) {
    if (Date.now() > deadline) throw new Error(`Never came true: ${condition}`);
  }
}
