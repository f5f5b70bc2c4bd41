import { oneLine, short } from "../../core/text.ts";
import { EVENT_MEANINGS, type LedgerEvent, meaningOf } from "../../store/ledger-events.ts";
import { actionsOf, type LedgerRow, namesOf } from "../../store/ledger-search.ts";
import type { Access } from "../access.ts";
import type { Visitor } from "../context.ts";
import { eventsIn, FILTER_ACTIONS, FILTER_FIELDS, type TypedFilter } from "../ledger-filter.ts";
import { Button, FilterForm, LinkButton, Pager, type Paging, TextField } from "./controls.tsx";
import { Empty, Suspended } from "./empty.tsx";
import { Heading, Layout } from "./layout.tsx";
import { capitalised, Facts, Flash, type Html, Inline, Label, type Tone } from "./parts.tsx";
import { Time } from "./time.tsx";

const TONES: Partial<Record<LedgerEvent, Tone>> = {
  requested: "attention",
  held: "attention",
  approved: "success",
  carried: "success",
  denied: "danger",
  refused: "danger",
  breach: "danger",
  done: "done",
  passkey: "accent",
  key: "accent",
  protection: "accent",
};

const SPANS = { "24h": "Last 24 hours", "7d": "Last 7 days" };

interface Props {
  visitor: Visitor;
  access: Access;
  webUrl: string;
  typed: TypedFilter;
  rows: LedgerRow[];
  paging: Paging;
  fault?: { field: string; problem: string };
}

export function LedgerPage({ visitor, access, webUrl, typed, rows, paging, fault }: Props): Html {
  const query = queryOf(typed);
  const sinceType = /^\d{4}-|^$/.test(typed.since ?? "") ? "date" : "text";
  return (
    <Layout title="Ledger" visitor={visitor}>
      <Heading title="Ledger">
        Every request, answer and verdict in your repos, and changes to your passkeys and agent keys. Days and times are
        in UTC, where it is now <Time at={Date.now()} exact />.
      </Heading>
      <Suspended access={access} />
      <FilterForm class="filters" action="/ledger">
        <Field label="Repo" name="repo" typed={typed} />
        <Field label="Person" name="person" typed={typed} />
        <ActionChoice typed={typed} />
        <Field label="Commit" name="commit" typed={typed} />
        <Field label="Since (UTC)" name="since" typed={typed} type={sinceType} />
        <Field label="Until (UTC)" name="until" typed={typed} type="date" />
        {typed.grant && <Field label="Uses of the grant" name="grant" typed={typed} />}
        <Button label="Filter" />
        <EventChoice typed={typed} />
      </FilterForm>
      <div class="cluster">
        {Object.entries(SPANS).map(([since, label]) => (
          <LinkButton class="btn-sm" href={`/ledger?${queryOf({ ...typed, since, until: "" })}`} label={label} />
        ))}
        <LinkButton class="btn-sm" href={`/verify?${queryOf({ repo: typed.repo })}`} label="Verify a branch" />
      </div>
      {fault ? (
        <Flash tone="danger" icon="alert">{`${capitalised(fault.field)} ${fault.problem}.`}</Flash>
      ) : (
        <div class="box">
          <div class="box-head cluster">
            <h2 class="grow">Newest first</h2>
            <span class="muted">Export</span>
            <LinkButton class="btn-sm" href={`/ledger.csv?${query}`} label="CSV" />
            <LinkButton class="btn-sm" href={`/ledger.jsonl?${query}`} label="JSON Lines" />
          </div>
          <div>
            {rows.length === 0 ? (
              <Empty
                access={access}
                needs="read"
                icon="ledger"
                title={query.size > 0 ? "No entries match" : "No entries yet"}
              >
                {query.size > 0
                  ? "Try fewer filters, or a longer span. Days are in UTC, which may be a day ahead of yours or behind it."
                  : "Nothing has been asked or answered in your repos."}
              </Empty>
            ) : (
              <ul class="rows">
                {rows.map((row) => (
                  <Row row={row} webUrl={webUrl} />
                ))}
              </ul>
            )}
          </div>
        </div>
      )}
      <Pager {...paging} />
    </Layout>
  );
}

function queryOf(typed: TypedFilter): URLSearchParams {
  return new URLSearchParams(
    FILTER_FIELDS.flatMap((name) => (typed[name] ? [[name, typed[name]] as [string, string]] : [])),
  );
}

interface FieldProps {
  label: string;
  name: keyof TypedFilter;
  typed: TypedFilter;
  type?: "text" | "date";
}

function Field({ label, name, typed, type = "text" }: FieldProps): Html {
  return <TextField label={label} type={type} name={name} value={typed[name]} autocapitalize="off" />;
}

function ActionChoice({ typed }: { typed: TypedFilter }): Html {
  return (
    <label class="field">
      Action
      <select class="form-control" name="action">
        <option value="">any</option>
        {FILTER_ACTIONS.map((action) => (
          <option selected={action === typed.action?.trim().toLowerCase()}>{action}</option>
        ))}
      </select>
    </label>
  );
}

function EventChoice({ typed }: { typed: TypedFilter }): Html {
  const ticked = eventsIn(typed.event);
  return (
    <details class="events">
      <summary>Events, and what they mean: {ticked.join(", ") || "all"}</summary>
      {Object.entries(EVENT_MEANINGS).map(([event, meaning]) => (
        <label>
          <input type="checkbox" name="event" value={event} checked={ticked.includes(event)} />
          <span>
            <strong>{event}</strong> <span class="muted">{meaning}</span>
          </span>
        </label>
      ))}
    </details>
  );
}

function Row({ row, webUrl }: { row: LedgerRow; webUrl: string }): Html {
  const place = row.repo && `${row.repo}${row.thread ? ` #${row.thread}` : ""}`;
  const href = row.request_id
    ? `/requests/${row.request_id}`
    : row.thread && `${webUrl}/${row.repo}/issues/${row.thread}`;
  const names = namesOf(row);
  const facts = [
    href ? <a href={href}>{place}</a> : place,
    names.length > 0 && names.map((name, index) => [index > 0 && " ", <code>{oneLine(name)}</code>]),
    row.actor,
    actionsOf(row).join(", "),
    row.sha && short(row.sha),
    row.landed && <a href={`${webUrl}/${row.repo}/commit/${row.landed}`}>landed as {short(row.landed)}</a>,
    row.merged_by && `merged by ${row.merged_by}`,
    row.answer_url && <a href={row.answer_url}>the answer</a>,
    row.policy && <a href={`/policies/${row.policy}`}>policy {row.policy}</a>,
  ];
  return (
    <li class="row entry">
      <div title={meaningOf(row.event)}>
        <Label tone={TONES[row.event as LedgerEvent] ?? "neutral"}>{row.event}</Label>
      </div>
      <div>
        <div>
          <Inline text={row.detail} />
        </div>
        <Facts facts={facts} />
      </div>
      <div class="muted small">
        <Time at={row.at} exact />
      </div>
    </li>
  );
}
