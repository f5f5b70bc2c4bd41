import { count } from "../../core/text.ts";
import type { Breach } from "../../store/breaches.ts";
import type { Access } from "../access.ts";
import type { Visitor } from "../context.ts";
import { BatchForm } from "./batch.tsx";
import { Button, Form, Pager, type Paging } from "./controls.tsx";
import { Empty, Suspended } from "./empty.tsx";
import { FreezeBanner } from "./freeze.tsx";
import { type InboxRow, RequestRow } from "./inbox-row.tsx";
import { Heading, Layout } from "./layout.tsx";
import { Box, type Html, Icon, Inline, LiveStatus } from "./parts.tsx";
import { Time } from "./time.tsx";

/** More would push the requests off a phone's screen. */
const BREACHES_SHOWN = 3;
export const MOST_BREACHES = 200;

type BreachRow = Breach & { repo: string };

interface Props {
  visitor: Visitor;
  access: Access;
  rows: InboxRow[];
  /** How many requests wait for the visitor, and how many of them are on earlier pages. */
  total: number;
  start: number;
  paging: Paging;
  breaches: BreachRow[];
  allBreaches: boolean;
  /** How many of the repos where they can write are frozen. */
  frozen: number;
  /** The visitor has a passkey. */
  enrolled: boolean;
}

export function InboxPage(props: Props): Html {
  const { visitor, access, rows, total, start, paging, breaches, enrolled } = props;
  const span = `${(start + 1).toLocaleString("en")} to ${(start + rows.length).toLocaleString("en")}`;
  return (
    <Layout title="Inbox" visitor={visitor}>
      <Heading title="Inbox">
        Everything that your yes would move on, oldest first. In an incident, <a href="/freeze">freeze</a>.
      </Heading>
      <LiveStatus />
      <div id="alarms" class="stack" data-live>
        <Suspended access={access} />
        <FreezeBanner frozen={props.frozen} />
        {breaches.length > 0 && <Breaches {...props} />}
      </div>
      <BatchForm visitor={visitor} signed={enrolled}>
        <div id="requests" class="box" data-live>
          {rows.length === 0 ? (
            <Empty access={access} needs="write" icon="inbox" title="Nothing waits for you">
              Merges, force-pushes, deletions and deployments show up here when you can approve them.
            </Empty>
          ) : (
            <>
              <h2 class="box-head">{count(total, "request") + (total > rows.length ? `, showing ${span}` : "")}</h2>
              <ul class="rows">
                {rows.map((row) => (
                  <RequestRow row={row} personId={visitor.person.id} />
                ))}
              </ul>
            </>
          )}
        </div>
        <div class="batch-bar">
          <button type="button" class="btn" data-tick-all>
            Tick all
          </button>
          <button type="submit" class="btn btn-primary">
            Approve <span data-ticked>the ticked</span>
            {enrolled && " with passkey"}
          </button>
        </div>
      </BatchForm>
      <div id="pages" data-live>
        <Pager {...paging} />
      </div>
    </Layout>
  );
}

function Breaches({ visitor, breaches, allBreaches }: Props): Html {
  const shown = allBreaches ? breaches : breaches.slice(0, BREACHES_SHOWN);
  const total = breaches.length < MOST_BREACHES ? breaches.length : `${MOST_BREACHES} or more`;
  return (
    <div id="breaches">
      <Box title={breaches.length === 1 ? "1 open breach" : `${total} open breaches`}>
        <ul class="rows">
          {shown.map(({ id, repo, at, text, restoreId }) => (
            <li id={`breach-${id}`} class="row">
              <Icon name="alert" tone="danger" />
              <div class="grow">
                <a class="row-link sentence" href={`/breaches/${id}`}>
                  <Inline text={text} />
                </a>
                <p class="muted small">
                  {repo} · <Time at={at} />
                </p>
                {restoreId && (
                  <Form visitor={visitor} action={`/breaches/${id}/restore`}>
                    <Button class="btn-danger" label="Restore" />
                  </Form>
                )}
              </div>
            </li>
          ))}
        </ul>
        {shown.length < breaches.length && (
          <p class="box-foot">
            <a href="/?breaches=all">Show all open breaches</a>
          </p>
        )}
      </Box>
    </div>
  );
}
