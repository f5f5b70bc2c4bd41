import { z } from "zod";
import { ACTIONS, type GrantKindName, type Lane, type Level, type LevelAction, type Stop } from "./actions.ts";

export const LayerName = z.enum(["user", "repo", "local", "claude-md", "team"]);
export type LayerName = z.infer<typeof LayerName>;

/** Which file, and which line of it, set a value. */
export const Origin = z.union([
  z.object({ layer: z.literal("default") }),
  z.object({ layer: LayerName, file: z.string(), line: z.number() }),
]);
export type Origin = z.infer<typeof Origin>;

export interface Sourced<T> {
  value: T;
  origin: Origin;
}

export const Unusable = z.union([
  z.literal("directory"),
  z.literal("too-large"),
  z.literal("binary"),
  z.literal("submodule"),
  /** From a reader that follows no links. */
  z.literal("symlink"),
  z.literal("link-absolute"),
  z.literal("link-outside"),
  z.literal("link-loop"),
  z.literal("link-broken"),
]);
export type Unusable = z.infer<typeof Unusable>;

/** What is at a settings file's path. A failed fetch throws instead, so that it is never taken for an absent file. */
export const FileContent = z
  .discriminatedUnion("kind", [
    z.object({ kind: z.literal("absent") }),
    z.object({ kind: z.literal("text"), text: z.string() }),
    z.object({ kind: z.literal("unusable"), why: Unusable }),
  ])
  // Where a link was followed: every path on the way, ending with the file's real one.
  .and(z.object({ via: z.array(z.string()).optional() }));
export type FileContent = z.infer<typeof FileContent>;

export const SettingsFile = z.object({
  layer: LayerName,
  /** The name that people see in origins and problems. */
  file: z.string(),
  content: FileContent,
  /** The last text of this file that had no error. It stays in force while `content` has one. */
  lastValid: z.string().optional(),
  /** The working copy of the `repo` file where it differs from the committed one. It can only tighten. */
  uncommitted: z.boolean().optional(),
});
export type SettingsFile = z.infer<typeof SettingsFile>;

export const Problem = z.object({
  severity: z.enum(["error", "warning"]),
  file: z.string(),
  line: z.number(),
  /** Names the key, the cause and the remedy. May quote the file, so it is users' text. */
  message: z.string(),
});
export type Problem = z.infer<typeof Problem>;

export const ApprovalRule = z.object({
  /** Empty means every action. */
  for: z.array(z.enum(ACTIONS)),
  /** Globs. Empty means every repo. */
  repos: z.array(z.string()),
  /** Its conditions, by key. Missing if it has none. */
  when: z.record(z.string(), z.array(z.string())).optional(),
  /** In a verdict: Markdown that completes "because …", for a rule that conditions or CODEOWNERS brought in. */
  because: z.string().optional(),
  /**
   * Lower case, without the `@`: `login` or `org/team`. Empty means anyone with write access. In a policy it may hold
   * `codeowners`, and in a verdict it holds their names instead.
   */
  from: z.array(z.string()),
  /** The least role an approver needs. Files cannot set it: it is `admin` for a broken layer, and gates raise it. */
  role: z.enum(["write", "maintain", "admin"]),
  /** Only this person or an admin can meet it. Files cannot set it: it is for lifting their denial. */
  denier: z.object({ id: z.number(), login: z.string() }).optional(),
  count: z.number(),
  self: z.boolean(),
  reviews: z.boolean(),
  proof: z.enum(["comment", "passkey"]),
  origin: Origin,
});
export type ApprovalRule = z.infer<typeof ApprovalRule>;

export type EnvironmentClass = "production" | "shared" | "dev";

/** The effective policy: plain data, so that it can be stored, compared and shown. Lists include the defaults. */
export interface Policy {
  level: Sourced<Level>;
  unasked: Record<LevelAction, Sourced<boolean>>;
  longLived: Sourced<string>[];
  migrationPaths: Sourced<string>[];
  dependencyPaths: Sourced<string>[];
  agents: Sourced<string>[];
  environments: Record<EnvironmentClass, Sourced<string>[]>;
  /** The level's stops and the extra ones, in walking order. */
  stops: Record<Lane, Sourced<Stop>[]>;
  /** Only the rules that files set. */
  approval: ApprovalRule[];
  grants: {
    forbid: Sourced<GrantKindName>[];
    maxDays?: Sourced<number>;
    /** Where a layer's `ask` has `deploy-dev`, which rules out `deploy` grants. */
    deployAskedIn?: Origin;
    /** The long-lived patterns that files list, built-in ones included. No grant makes these short-lived. */
    listedLongLived: string[];
  };
  problems: Problem[];
  /** Twelve hex digits that change when, and only when, an effective value does. */
  digest: string;
}
