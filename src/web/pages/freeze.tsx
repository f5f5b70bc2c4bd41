import { atLeast } from "../../core/approval/person.ts";
import { fullName } from "../../core/repo.ts";
import { code, count, list } from "../../core/text.ts";
import { describeFreeze, type Freeze } from "../../gates/shared/freezes.ts";
import type { Visitor } from "../context.ts";
import type { RepoWithRole } from "../in-repo.ts";
import { Button, Form, TextField } from "./controls.tsx";
import { Heading, Layout } from "./layout.tsx";
import { Box, Flash, type Html, Inline, Panel } from "./parts.tsx";
import { Time } from "./time.tsx";

/** A freeze, with those of its repos that the visitor can read. */
export interface ShownFreeze {
  freeze: Freeze;
  repos: RepoWithRole[];
  origin?: RepoWithRole;
}

interface Props {
  visitor: Visitor;
  freezes: ShownFreeze[];
  /** How many repos the visitor can freeze. */
  freezable: number;
  /** What the form names at first. */
  repo?: string;
  /** Makes a form that is sent twice act once. */
  once: string;
}

export function FreezePage(props: Props): Html {
  const { visitor, freezes, freezable } = props;
  return (
    <Layout title="Freeze" visitor={visitor}>
      <Heading title="Freeze">
        A freeze holds every merge, ref change and deploy at once, even those with a yes. After the thaw they go ahead,
        and nobody is asked twice.
      </Heading>
      {freezes.length > 0 && (
        <Box title="Frozen now">
          {freezes.map((shown) => (
            <FreezeRow visitor={visitor} {...shown} />
          ))}
        </Box>
      )}
      {freezable > 0 ? <FreezeForm {...props} /> : <p>Only a repo's maintainers and admins can freeze it.</p>}
    </Layout>
  );
}

/** `frozen` counts repos. */
export function FreezeBanner({ frozen }: { frozen: number }): Html | null {
  if (frozen === 0) return null;
  return (
    <Flash tone="accent" icon="info">
      {count(frozen, "repo")} {frozen === 1 ? "is" : "are"} frozen. <a href="/freeze">See why, or ask to thaw</a>
    </Flash>
  );
}

function FreezeRow({ visitor, freeze, repos, origin }: ShownFreeze & { visitor: Visitor }): Html {
  const writable = repos.filter(({ role }) => atLeast(role, "write"));
  const choices = [
    ...(repos.length > 1 && origin && atLeast(origin.role, "write") ? [[`${origin.id}:all`, "All of them"]] : []),
    ...writable.map((repo) => [String(repo.id), fullName(repo)]),
  ];
  const only = repos.length === 1 ? choices[0]?.[0] : undefined;
  return (
    <div class="box-body stack tight">
      <p>
        <Inline text={`${describeFreeze(freeze, list(repos.map((repo) => code(fullName(repo)))))}.`} />{" "}
        <span class="muted">
          <Time at={freeze.since} />
        </span>
      </p>
      {choices.length > 0 && (
        <Form visitor={visitor} action="/freeze/thaw" hidden={{ id: freeze.id, where: only }}>
          <div class="cluster">
            {!only && (
              <select class="form-select" name="where" aria-label="Repos to thaw">
                {choices.map(([value, text]) => (
                  <option value={value}>{text}</option>
                ))}
              </select>
            )}
            <Button label="Ask to thaw" />
          </div>
        </Form>
      )}
    </div>
  );
}

function FreezeForm({ visitor, freezable, repo, once }: Props): Html {
  return (
    <Panel title="Freeze repos">
      <Form visitor={visitor} action="/freeze" hidden={{ once }}>
        <TextField
          label={`Repos, by name or glob. Left empty, it is the ${count(freezable, "repo")} that you maintain.`}
          name="repos"
          value={repo}
          placeholder="shop, payments-*"
        />
        <TextField
          label="For how long? Left empty, it lasts until an admin says yes to a thaw."
          name="for"
          placeholder="2h"
        />
        <TextField label="Why? Each held request shows this." name="because" maxlength={300} />
        <p>
          <Button class="btn-danger" label="Freeze now" />
        </p>
      </Form>
    </Panel>
  );
}
