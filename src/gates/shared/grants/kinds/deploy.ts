import { originText } from "../../../../core/policy/describe.ts";
import { whyNotGlob } from "../../../../core/policy/entries.ts";
import { matchesGlob, withoutSlashes } from "../../../../core/policy/glob.ts";
import type { Policy } from "../../../../core/policy/policy.ts";
import { code } from "../../../../core/text.ts";
import type { GrantKind } from "./kind.ts";

export const deployKind: GrantKind = {
  actions: ["deploy-dev", "run-migration"],
  goesTo: "anyone",
  about: "environments",
  takesPaths: false,
  role: "admin",
  whyNotGlob,

  whyTooWide(glob, { policy }) {
    // Test the glob as if it were a name: `prod-*` matches the production list. A bare `*` matches no list, so `covers`
    // leaves production and shared environments out at each use.
    const listed = listCalling(policy, glob);
    return (
      listed && `${code(glob)} is a ${listed} environment, and no grant covers one. Name others, such as \`preview-*\``
    );
  },

  whyRuledOut: ({ grants: { deployAskedIn } }) =>
    deployAskedIn && `${code(originText(deployAskedIn))} has \`deploy-dev\` in \`ask\``,

  covers: (glob, name, { policy }) => matchesEnvironment(glob, name) && !listCalling(policy, name),
  lets: (names) => `deploy to ${names}`,
  notes: ({ globs }) => [
    "Any commit can be deployed there, with its migrations and that environment's secrets. A deploy that brings a risk gate still asks.",
    ...(globs.some((glob) => /[*?[{(]/.test(glob))
      ? [
          "Environments that the settings list as production or shared still ask. **Every other one that matches is covered, whatever it is used for.**",
        ]
      : []),
  ],
};

function listCalling({ environments }: Policy, name: string): "production" | "shared" | undefined {
  return (["production", "shared"] as const).find((kind) =>
    environments[kind].some(({ value }) => matchesEnvironment(value, name)),
  );
}

function matchesEnvironment(glob: string, name: string): boolean {
  return matchesGlob(withoutSlashes(glob), withoutSlashes(name));
}
