import { REPO, THREAD } from "../inputs.ts";
import { resumeStalled } from "../jobs/stalled.ts";
import { ofRepo, sendInput } from "../subjects.ts";
import type { Command } from "./command.ts";

export const recheck: Command = {
  name: "recheck",
  who: "writers",
  usage: [{ syntax: "recheck", does: "reads everything again, and rewrites the check and the repo's protections" }],

  async run({ repo, thread }, { attempt }) {
    return {
      async write(session) {
        for (const subject of [ofRepo(THREAD, repo, thread.number), ofRepo(REPO, repo)]) {
          await sendInput(session, subject, `recheck:${attempt.source}`, { kind: "recheck" });
        }
        await resumeStalled(session, repo, "live");
      },
    };
  },
};
