/** A property test's settings. The variables make it a longer run on other input: see docs/simulation.md. */
export function seeded(runs: number) {
  const { FUZZ_SEED = 1, FUZZ_TIMES = 1 } = process.env;
  return { seed: Number(FUZZ_SEED), numRuns: runs * Number(FUZZ_TIMES) };
}
