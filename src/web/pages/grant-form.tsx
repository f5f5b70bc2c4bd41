import { GRANT_KINDS, type GrantKindName } from "../../core/policy/actions.ts";
import { fullName, type Repo } from "../../core/repo.ts";
import type { Visitor } from "../context.ts";
import { Button, Form, TextField } from "./controls.tsx";
import { Folded, type Html } from "./parts.tsx";

/** A form that was refused. */
export interface SentForm {
  fields: Record<string, string>;
  problem: string;
}

const KIND_LABELS: Record<GrantKindName, string> = {
  rewrite: "rewrite: force-push and delete branches",
  "move-tag": "move-tag: move tags to any commit",
  deploy: "deploy: to dev and preview environments",
  push: "push: an app commits straight to a branch",
  merge: "merge: an app's pull requests need no yes",
};

const FIELDS = [
  ["globs", "Branches, tags or environments", "feature/** fix/**"],
  ["to", "To a person, org/team or app. Empty is anyone with write access", "me"],
  ["for", "For how long: 12h, 30d or until ended. Empty is 7 days", "30d"],
  ["paths", "For push and merge, only these paths. Empty is any file", "CHANGELOG.md package.json"],
  ["in", "For several repos of that owner: names or globs", "svc-*"],
  ["because", "Why? (optional)", ""],
] as const;

interface Props {
  visitor: Visitor;
  /** Those that the visitor can write to. */
  repos: Repo[];
  signed: boolean;
  sent?: SentForm;
}

export function GrantForm({ visitor, repos, signed, sent }: Props): Html {
  const typed = sent?.fields ?? {};
  return (
    <Folded title="New grant" open={sent !== undefined}>
      <div class="box-body">
        <Form visitor={visitor} action="/grants" signed={signed}>
          {sent && (
            <p class="flash danger" role="alert">
              {sent.problem}
            </p>
          )}
          <div class="fields">
            <label class="field">
              Repo
              <select class="form-control form-select" name="repo" required>
                {repos.length > 1 && <option value="">Choose one</option>}
                {repos.map((repo) => (
                  <option value={String(repo.id)} selected={typed.repo === String(repo.id)}>
                    {fullName(repo)}
                  </option>
                ))}
              </select>
            </label>
            <label class="field">
              Kind
              <select class="form-control form-select" name="kind">
                {GRANT_KINDS.map((kind) => (
                  <option value={kind} selected={typed.kind === kind}>
                    {KIND_LABELS[kind]}
                  </option>
                ))}
              </select>
            </label>
            {FIELDS.map(([name, label, example]) => (
              <TextField
                label={label}
                name={name}
                value={typed[name]}
                placeholder={example && `such as ${example}`}
                required={name === "globs"}
                autocapitalize="none"
                autocomplete="off"
              />
            ))}
          </div>
          <p class="muted small">
            If you may approve this grant, the tap is your yes. Otherwise it goes to someone who may.
          </p>
          <p>
            <Button class="btn-primary" label="Grant" />
          </p>
        </Form>
      </div>
    </Folded>
  );
}
