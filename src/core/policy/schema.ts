import { z } from "zod";
import { ACTIONS, GRANT_KINDS, LEVEL_ACTIONS, LEVELS, STOPS } from "./actions.ts";
import { CONDITION_NAMES, CONDITIONS, type ConditionName } from "./conditions/index.ts";
import { whyNotGlob, whyTooWild } from "./entries.ts";
import { actionNamed, plainName, quoted, suggestion } from "./names.ts";
import { whyUntranslatable } from "./ruleset-patterns.ts";

export const MAX_ENTRIES = 200;
export const MAX_LENGTH = 200;

function oneOf<const Name extends string>(
  noun: string,
  names: readonly [Name, ...Name[]],
  spell: (name: string) => string = plainName,
): z.ZodType<Name> {
  const error = ({ input }: { input?: unknown }): string =>
    typeof input === "string"
      ? `${quoted(input)} is not ${noun}. ${suggestion(input, names)}`
      : `must be ${noun} in quotes. Use one of: ${names.join(", ")}.`;
  return z.preprocess((input) => (typeof input === "string" ? spell(input) : input), z.enum(names, { error }));
}

function text(whyNot: (value: string) => string | undefined = () => undefined): z.ZodString {
  return z
    .string({ error: "must hold text in quotes." })
    .trim()
    .min(1, { error: "has an empty entry. Remove it.", abort: true })
    .max(MAX_LENGTH, { error: `has an entry of over ${MAX_LENGTH} characters. Shorten it.`, abort: true })
    .superRefine((value, context) => {
      const why = whyNot(value);
      if (why) context.addIssue({ code: "custom", message: `${quoted(value)} cannot be used. ${why}` });
    });
}

function listOf<Entry extends z.ZodType>(
  entry: Entry,
  example: string,
  description: string,
): z.ZodOptional<z.ZodArray<Entry>> {
  return z
    .array(entry, { error: `must be a list, such as ["${example}"].` })
    .max(MAX_ENTRIES, { error: `has over ${MAX_ENTRIES} entries. Remove some.` })
    .optional()
    .describe(description);
}

export function whyNotBranchGlob(glob: string): string | undefined {
  if (glob.startsWith("refs/")) return 'Name the branch without "refs/heads/".';
  return whyTooWild(glob) ?? whyUntranslatable(glob);
}

function whyNotAccount(name: string): string | undefined {
  return /^@?[\w-]+(\[bot\])?$/i.test(name) ? undefined : "Write one GitHub login per entry.";
}

function whyNotApprover(name: string): string | undefined {
  return /^@?[\w-]+(\/[\w.-]+)?$/.test(name) ? undefined : 'Write one "@login" or "@org/team-slug" per entry.';
}

const TABLE = { error: "must be a table, with its name in brackets on a line of its own." };
const COUNT = { error: "must be a whole number from 1 to 20, without quotes." };
const flag = z.boolean({ error: "must be true or false, without quotes." }).optional();
const glob = text(whyNotGlob);
const anyAction = text().meta({ examples: [...LEVEL_ACTIONS] });
const stops = listOf(oneOf("a stop", STOPS), "plan", "Extra stops before a merge in this lane.");

const autonomy = z.looseObject(
  {
    level: oneOf("a level", LEVELS).optional().describe("How often the team stops to ask. The default is balanced."),
    allow: listOf(anyAction, "commit", "Actions that run unasked, on top of the level. Only in repo and user files."),
    ask: listOf(anyAction, "deploy-dev", "Actions that ask, whatever the level. Ask always wins."),
  },
  TABLE,
);

const environments = z.strictObject(
  {
    production: listOf(glob, "live-*", "More environments that are production."),
    shared: listOf(glob, "dev", "Environments that always ask. An unlisted name is shared."),
    dev: listOf(glob, "preview-*", "More environments that follow deploy-dev. Only in the repo's file."),
  },
  TABLE,
);

const lanes = z.strictObject({ feature: stops, ticket: stops, fix: stops }, TABLE);

const conditions = Object.fromEntries(
  CONDITION_NAMES.map((name) => {
    const { whyNot, example, description } = CONDITIONS[name];
    const entries = listOf(text(whyNot), example, description).unwrap();
    const notEmpty = entries.min(1, { error: "is empty. Add an entry, or remove the line." });
    return [name, notEmpty.optional().describe(description)];
  }),
) as Record<ConditionName, z.ZodOptional<z.ZodArray<z.ZodString>>>;

const DAYS = { error: "must be a whole number from 1 to 3650, without quotes." };
const grants = z.strictObject(
  {
    forbid: listOf(oneOf("a kind of grant", GRANT_KINDS), "rewrite", "Kinds of grant that cannot be in force."),
    max_days: z.int(DAYS).min(1, DAYS).max(3650, DAYS).optional().describe("The longest that any grant lasts."),
  },
  TABLE,
);

const rule = z.strictObject(
  {
    for: listOf(
      oneOf("an action", ACTIONS, (name) => actionNamed(name) ?? plainName(name)),
      "merge",
      "The actions that the rule is for. The default is every action.",
    ),
    repos: listOf(
      text((name) => whyNotGlob(name.replace(/^!(?=.)/, ""))),
      "payments-*",
      "Globs of the repos that the rule is for; ! negates. The default is every repo.",
    ),
    ...conditions,
    from: listOf(
      text(whyNotApprover),
      "@acme/platform",
      'Who may approve: logins, teams, or "codeowners" for an owner of each changed path. The default is anyone with write access.',
    ),
    count: z.int(COUNT).min(1, COUNT).max(20, COUNT).optional().describe("How many must approve. The default is 1."),
    self: flag.describe("Whether those who asked, wrote or pushed may approve. The default is true."),
    reviews: flag.describe("Whether an approving pull request review is a yes. The default is true."),
    proof: oneOf("a proof", ["comment", "passkey"]).optional().describe("What a yes takes. The default is comment."),
  },
  TABLE,
);

const github = z.strictObject(
  {
    long_lived: listOf(text(whyNotBranchGlob), "hotfix/*", "More branches that a merge into needs a yes."),
    migration_paths: listOf(glob, "db/sql/**", "More paths that hold migrations."),
    dependency_paths: listOf(glob, "deps/*.txt", "More paths that declare dependencies."),
    agents: listOf(text(whyNotAccount), "deploy-robot", "Accounts that are agents, and so can never approve."),
    environments: environments.optional(),
    stops: lanes.optional(),
    grants: grants.optional(),
    approval: z
      .array(rule, { error: "must be written [[github.approval]], with two brackets." })
      .max(MAX_ENTRIES, { error: `has over ${MAX_ENTRIES} rules. Remove some.` })
      .optional()
      .describe("Every matching rule of every layer must be met."),
  },
  TABLE,
);

/** Loose at the top and in `autonomy`, because the Kotharo client keeps settings of its own there. */
export const settingsSchema = z
  .looseObject({ autonomy: autonomy.optional(), github: github.optional() })
  .meta({ title: "Kotharo settings" });

export type ParsedSettings = z.output<typeof settingsSchema>;

/** The keys that each table knows. */
export const KEYS: Record<string, string[]> = {
  "": Object.keys(settingsSchema.shape),
  autonomy: Object.keys(autonomy.shape),
  github: Object.keys(github.shape),
  "github.environments": Object.keys(environments.shape),
  "github.stops": Object.keys(lanes.shape),
  "github.grants": Object.keys(grants.shape),
  "github.approval": Object.keys(rule.shape),
};
