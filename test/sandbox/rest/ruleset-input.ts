import { z } from "zod";

// GitHub fills in the defaults below, so a ruleset does not read back exactly as it was sent.
const RULE = z.discriminatedUnion("type", [
  z.object({ type: z.enum(["creation", "update", "deletion", "non_fast_forward", "required_linear_history"]) }),
  z.object({ type: z.literal("merge_queue"), parameters: z.looseObject({}).optional() }),
  z.object({
    type: z.literal("pull_request"),
    parameters: z.object({
      required_approving_review_count: z.int().min(0).max(10),
      dismiss_stale_reviews_on_push: z.boolean(),
      require_code_owner_review: z.boolean(),
      require_last_push_approval: z.boolean(),
      required_review_thread_resolution: z.boolean(),
      required_reviewers: z.array(z.unknown()).default([]),
      allowed_merge_methods: z.array(z.enum(["merge", "squash", "rebase"])).default(["merge", "squash", "rebase"]),
    }),
  }),
  z.object({
    type: z.literal("required_status_checks"),
    parameters: z.object({
      strict_required_status_checks_policy: z.boolean(),
      do_not_enforce_on_create: z.boolean().default(false),
      required_status_checks: z.array(z.object({ context: z.string(), integration_id: z.int().optional() })),
    }),
  }),
]);

const BYPASS = z.object({
  actor_id: z.int().nullable().default(null),
  actor_type: z.enum(["Integration", "OrganizationAdmin", "RepositoryRole", "Team", "DeployKey", "User"]),
  bypass_mode: z.enum(["always", "pull_request", "exempt"]).default("always"),
});

const PATTERNS = z.array(z.string().regex(/^(refs\/(heads|tags)\/.|~ALL$|~DEFAULT_BRANCH$)/)).default([]);

export const RULESET = z.object({
  name: z.string().min(1),
  target: z.enum(["branch", "tag"]).default("branch"),
  enforcement: z.enum(["active", "disabled", "evaluate"]),
  bypass_actors: z.array(BYPASS).default([]),
  conditions: z.object({ ref_name: z.object({ exclude: PATTERNS, include: PATTERNS }).prefault({}) }).prefault({}),
  rules: z.array(RULE).default([]),
});
