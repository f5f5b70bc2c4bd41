import type { Verification } from "../../audit/feature.ts";
import { detailOf, passes, type Row, summaryOf } from "../../audit/report.ts";
import { fullName, type Repo } from "../../core/repo.ts";
import { count, short } from "../../core/text.ts";
import type { Visitor } from "../context.ts";
import { Button, Form, LinkButton, Pager, type Paging, TextField } from "./controls.tsx";
import { Heading, Layout, LivePage } from "./layout.tsx";
import { Facts, Flash, type Html, Label, type Tone } from "./parts.tsx";
import { Time } from "./time.tsx";

const TONES: Record<Row["verdict"], Tone> = {
  unapproved: "danger",
  acknowledged: "attention",
  granted: "accent",
  approved: "success",
  "before-install": "neutral",
};

const FIELDS = {
  repo: "Repo",
  branch: "Branch (optional)",
  since: "Since (optional): a day in UTC, or a span such as 7d",
};

interface Result {
  repo: Repo;
  verification: Verification;
  /** The rows of this page. */
  rows: Row[];
  paging: Paging;
  webUrl: string;
}

interface FormProps {
  visitor: Visitor;
  typed: Record<string, string | undefined>;
  fault?: string;
}

const TITLE = "Verify a branch";

export function VerifyPage({ visitor, typed, fault }: FormProps): Html {
  return (
    <Layout title={TITLE} visitor={visitor}>
      <Introduction />
      {fault && (
        <Flash tone="danger" icon="alert">
          {fault}
        </Flash>
      )}
      <Form visitor={visitor} action="/verify">
        {Object.entries(FIELDS).map(([name, label]) => (
          <TextField label={label} name={name} value={typed[name]} required={name === "repo"} autocapitalize="off" />
        ))}
        <div>
          <Button class="btn-primary" label="Verify" />
        </div>
      </Form>
    </Layout>
  );
}

export function ReportPage({ visitor, result }: { visitor: Visitor; result: Result }): Html {
  const { report, failure } = result.verification;
  return (
    <LivePage id="report" title={TITLE} visitor={visitor} isBusy={!report && !failure}>
      <Introduction />
      <Outcome {...result} />
    </LivePage>
  );
}

function Introduction(): Html {
  return (
    <Heading title={TITLE}>
      Goes through a branch's history on GitHub, and looks for the yes behind each change.
    </Heading>
  );
}

function Outcome({ repo, verification, rows, paging, webUrl }: Result): Html {
  const { at, branch, since, commitsRead, report, failure } = verification;
  const repoUrl = `${webUrl}/${fullName(repo)}`;
  return (
    <>
      <p>
        <code>{branch}</code> in {fullName(repo)}
        {since !== undefined && [", since ", <Time at={since} exact />]}, as of <Time at={at} exact />.{" "}
        <a href={`/verify?${new URLSearchParams({ repo: fullName(repo), branch })}`}>Verify again</a>
      </p>
      {report ? (
        <Flash tone={passes(report) ? "success" : "danger"} icon={passes(report) ? "yes" : "alert"}>
          {summaryOf(report)}
        </Flash>
      ) : failure ? (
        <Flash tone="danger" icon="alert">{`Nothing was verified. ${failure}`}</Flash>
      ) : (
        <Flash tone="attention" icon="waiting">{`Reading the history: ${count(commitsRead, "commit")} so far.`}</Flash>
      )}
      {rows.length > 0 && (
        <div class="box">
          <div class="box-head cluster">
            <h2 class="grow">Unapproved first, then newest first</h2>
            <LinkButton class="btn-sm" href={`/verify/${repo.id}/report.jsonl`} label="JSON Lines" />
          </div>
          <ul class="rows">
            {rows.map((row) => (
              <Change row={row} repoUrl={repoUrl} />
            ))}
          </ul>
        </div>
      )}
      <Pager {...paging} />
    </>
  );
}

function Change({ row, repoUrl }: { row: Row; repoUrl: string }): Html {
  const { sha, pull, verdict, how, at, by, request, breach } = row;
  const facts = [
    <a href={`${repoUrl}/commit/${sha}`}>{short(sha)}</a>,
    pull && <a href={`${repoUrl}/pull/${pull}`}>#{pull}</a>,
    how !== "unknown" && `${how}${by ? ` by ${by}` : ""}`,
    request && <a href={`/requests/${request}`}>the request</a>,
    breach && <a href={`/breaches/${breach}`}>the breach</a>,
  ];
  return (
    <li class="row entry">
      <div>
        <Label tone={TONES[verdict]}>{verdict}</Label>
      </div>
      <div>
        <div>{detailOf(row)}</div>
        <Facts facts={facts} />
      </div>
      <div class="muted small">{at && <Time at={Date.parse(at)} exact />}</div>
    </li>
  );
}
