import { atLeast } from "../../core/approval/person.ts";
import { fullName } from "../../core/repo.ts";
import type { RepoStatus } from "../../store/overview.ts";
import type { Access } from "../access.ts";
import type { Visitor } from "../context.ts";
import { Button, Form, Pager, type Paging, RepoFilter } from "./controls.tsx";
import { Empty, Suspended } from "./empty.tsx";
import { Heading, Layout } from "./layout.tsx";
import { capitalised, type Html, Inline, Label, LiveStatus, type Tone } from "./parts.tsx";
import { Time } from "./time.tsx";

const TONES: Record<string, Tone> = {
  enforced: "success",
  "partly-enforced": "attention",
  unconfirmed: "attention",
  observed: "accent",
  "detect-only": "attention",
  misconfigured: "danger",
  unread: "neutral",
};

const ORIGINS: Record<string, string> = {
  default: "The default",
  repo: "Set in .claude/kotharo.toml",
  local: "Set in .claude/kotharo.local.toml",
  "claude-md": "Set in CLAUDE.md",
  team: "Set in the team profile",
};

/** A repo is not called enforced while a change to its rulesets, or a recheck, has yet to be looked at. */
export function enforcementOf({ enforcement, pending }: RepoStatus): string {
  const isHeld = enforcement === "enforced" || enforcement === "partly-enforced";
  return isHeld && pending > 0 ? "unconfirmed" : (enforcement ?? "unread");
}

function stateText(state: string): string {
  return state === "partly-enforced" ? "Partly enforced" : capitalised(state);
}

interface Props {
  visitor: Visitor;
  access: Access;
  webUrl: string;
  /** The repos whose name matches `q`, in any state. */
  named: RepoStatus[];
  rows: RepoStatus[];
  q: string;
  state: string;
  page: number;
  paging: Paging;
}

export function ReposPage(props: Props): Html {
  const { visitor, access, named, rows, q, state, paging } = props;
  const choices = ["", ...Object.keys(TONES)]
    .map((name) => ({ name, total: named.filter((repo) => !name || enforcementOf(repo) === name).length }))
    .filter(({ name, total }) => total > 0 || name === "" || name === state);
  return (
    <Layout title="Repos" visitor={visitor}>
      <Heading title="Repos">
        Each repo's autonomy level, and whether GitHub keeps its stops. In an incident, <a href="/freeze">freeze</a>.
      </Heading>
      <LiveStatus />
      <div id="alarms" data-live>
        <Suspended access={access} />
      </div>
      <RepoFilter action="/repos" q={q} label="Find">
        {state && <input type="hidden" name="state" value={state} />}
      </RepoFilter>
      <div id="repos" class="box" data-live>
        <nav class="box-head cluster" aria-label="State">
          {choices.map(({ name, total }) => (
            <a
              id={`state-${name || "all"}`}
              class="choice"
              href={`/repos?${new URLSearchParams({ q, state: name })}`}
              aria-current={name === state ? "true" : undefined}
            >
              {stateText(name || "all")} <span class="label neutral">{total.toLocaleString("en")}</span>
            </a>
          ))}
        </nav>
        <div>
          {rows.length === 0 ? (
            <Empty access={access} needs="read" icon="repo" title={q || state ? "No repos match" : "No repos yet"}>
              This page lists the repos that have the app, that you can read and that are not archived.
            </Empty>
          ) : (
            <ul class="rows">
              {rows.map((repo) => (
                <Row {...props} repo={repo} />
              ))}
            </ul>
          )}
        </div>
      </div>
      <div id="pages" data-live>
        <Pager {...paging} />
      </div>
    </Layout>
  );
}

function Row({ repo, visitor, access, webUrl, q, state, page }: Props & { repo: RepoStatus }): Html {
  const { id, level, level_origin: origin, enforcement_reason: reason } = repo;
  const name = fullName(repo);
  const enforcement = enforcementOf(repo);
  return (
    <li id={`repo-${id}`} class="row repo">
      <div>
        <a href={`${webUrl}/${name}`}>
          <strong>{name}</strong>
        </a>{" "}
        <a class="muted small" href={`/ledger?${new URLSearchParams({ repo: name })}`}>
          · ledger
        </a>
      </div>
      <div class="level">
        <div>{level ? capitalised(level) : "Level not read yet"}</div>
        {origin && <p class="muted small">{ORIGINS[origin] ?? origin}</p>}
      </div>
      <div>
        <Label tone={TONES[enforcement] ?? "neutral"}>{stateText(enforcement)}</Label>
        <p class="muted small">{reason && <Inline text={reason} />}</p>
        <div class="item checked">
          <Checked repo={repo} />
          {atLeast(access.roles.get(id) ?? "none", "write") && (
            <Form visitor={visitor} action={`/repos/${id}/recheck`} hidden={{ q, state, page: String(page) }}>
              <Button class="btn-sm" aria-label={`Recheck ${name}`} label="Recheck" />
            </Form>
          )}
        </div>
      </div>
    </li>
  );
}

function Checked({ repo: { checked_at: at, pending } }: { repo: RepoStatus }): Html {
  return (
    <p class="muted small">
      {at ? (
        <>
          Checked <Time at={at} />.
        </>
      ) : (
        "No time of a check is known."
      )}
      {pending > 0 && " A new check has not finished yet."}
    </p>
  );
}
