import { APP_KEY_NOTE, FOR_ONE_APP } from "./for-one-app.ts";
import type { GrantKind } from "./kind.ts";

export const mergeKind: GrantKind = {
  ...FOR_ONE_APP,
  lets: (names) => `have its pull requests merged into ${names}`,
  notes: ({ paths }) => [
    `Their checks pass without a yes, new dependencies included${paths ? "" : ", and without `paths` for **any file**"}. One still asks if anyone else pushed to it, if its base was changed, or if it has a settings file, a migration or a risk gate.`,
    "Kotharo enforces this with its own check, so no ruleset is opened.",
    APP_KEY_NOTE,
  ],
};
