import { APP_KEY_NOTE, FOR_ONE_APP } from "./for-one-app.ts";
import type { GrantKind } from "./kind.ts";

export const pushKind: GrantKind = {
  ...FOR_ONE_APP,
  lets: (names) => `push new commits straight to ${names}`,
  notes: ({ paths }) => [
    `It never covers a settings file, a migration or a pull request's commits${paths ? "" : ", but without `paths` it covers **every other file**"}. Force-pushes and deletions stay held.`,
    "⚠️ **GitHub cannot limit this to paths.** It lets the app push or merge anything into every branch of the long-lived pattern that these belong to. What the grant does not cover is reported as a breach, after it has landed.",
    APP_KEY_NOTE,
  ],
};
