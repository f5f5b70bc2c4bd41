import type { Edit } from "../sandbox/app/altered.ts";

/** Everything that shapes load, and the edits that take it out of the built app. */
export const MECHANISMS: Record<string, Edit[]> = {
  debouncer: [{ right: "UNDELAYED_RUNS = 3", wrong: "UNDELAYED_RUNS = Infinity" }],
  "burst-detector": [{ right: "BURST_SIZE = 10", wrong: "BURST_SIZE = Infinity" }],
  "group-commits": [{ right: "= groupCommits(db)", wrong: "= (work) => db.transaction().execute(work)" }],
  "worker-limits": [
    { right: "RESERVED_WORKERS = 8", wrong: "RESERVED_WORKERS = 0" },
    {
      right: "PER_INSTALLATION = { live: 12, background: 4 }",
      wrong: "PER_INSTALLATION = { live: 32, background: 32 }",
    },
  ],
  pacer: [{ right: "new Pacer(options.pacing,", wrong: "new Pacer(false," }],
  "sweep-turns": [{ right: "spent > budget", wrong: "false" }],
};
