import { atLeast } from "../../core/approval/person.ts";
import { fullName, type Repo } from "../../core/repo.ts";
import { bullets, code, count, list, nameOf } from "../../core/text.ts";
import { utcMinute } from "../../core/time.ts";
import { ENDED_SHOWN_DAYS, type GrantOverview } from "../../gates/grants/overview.ts";
import { KINDS } from "../../gates/shared/grants/kinds/index.ts";
import type { Grant, GrantTerms } from "../../gates/shared/grants/terms.ts";
import { termsText, untilText } from "../../gates/shared/grants/text.ts";
import type { Visitor } from "../context.ts";
import type { RepoWithRole } from "../in-repo.ts";
import { Button, Form, Pager, type Paging, RepoFilter } from "./controls.tsx";
import { GrantForm, type SentForm } from "./grant-form.tsx";
import { Heading, Layout } from "./layout.tsx";
import { Blank, Box, Flash, type Html, Inline, Label, Markdown, Paragraph } from "./parts.tsx";
import { Time } from "./time.tsx";

/** With more repos than this, the page offers to narrow them. */
const FEW_REPOS = 5;

interface Props {
  visitor: Visitor;
  q: string;
  now: number;
  readable: RepoWithRole[];
  grants: GrantOverview[];
  /** What the visitor's last tap did. */
  news: { made: Grant[]; waiting: string[]; given?: Grant; ended?: Grant };
  /** How many of the repos Kotharo only observes. */
  observed: number;
  frozen: Repo[];
  /** Lines of Markdown. */
  exemptions: string[];
  /** The visitor has a passkey. */
  signed: boolean;
  sent?: SentForm;
  paging: Paging;
}

export function GrantsPage(props: Props): Html {
  const { visitor, q, readable, grants, news, observed, frozen, exemptions, signed, sent, paging } = props;
  const writable = readable.filter(({ role }) => atLeast(role, "write"));
  const [unended, ended] = [grants.filter(({ grant }) => !grant.ended), grants.filter(({ grant }) => grant.ended)];
  const rows = (some: GrantOverview[]): Html => (
    <ul class="rows">
      {some.map((overview) => (
        <GrantRow {...props} overview={overview} />
      ))}
    </ul>
  );
  return (
    <Layout title="Grants" visitor={visitor}>
      <Heading title="Grants">A grant is a yes given in advance. Every use goes to the ledger.</Heading>
      <News {...news} />
      {news.waiting.length > 0 && (
        <Flash tone="attention" icon="waiting">
          These requests are not granted yet. Each says what it needs:{" "}
          {news.waiting.map((id) => [<a href={`/requests/${id}`}>{id}</a>, " "])}
        </Flash>
      )}
      {observed > 0 && (
        <Flash tone="accent" icon="info">
          Kotharo only observes {count(observed, "repo")}.{" "}
          <a href="/rollout">See what it would have held, and the grants that it proposes</a>
        </Flash>
      )}
      {frozen.length > 0 && (
        <Flash tone="attention" icon="alert">
          <Inline text={`A freeze suspends every grant and exemption in ${repoNames(frozen)}, until the thaw.`} />
        </Flash>
      )}
      {writable.length > 0 && <GrantForm {...{ visitor, signed, sent }} repos={writable} />}
      {(q || readable.length > FEW_REPOS) && <RepoFilter action="/grants" q={q} />}
      {unended.length > 0 && <Box title="Granted">{rows(unended)}</Box>}
      {unended.length === 0 && !paging.first && (
        <Blank icon="yes" title={q ? "No grants in repos of that name" : "No grants"}>
          Asked for the same force-push, tag move or bot's merge again and again? One grant covers them all.
        </Blank>
      )}
      {exemptions.length > 0 && (
        <Box title="The operator's exemptions">
          <div class="box-body">
            <Markdown text={bullets(exemptions)} />
          </div>
          <p class="box-foot muted small">
            They apply to every repo, and only the server's operator can change them.{" "}
            <a href="/ledger?event=exempt">See their uses</a>
          </p>
        </Box>
      )}
      {ended.length > 0 && <Box title={`Ended in the last ${ENDED_SHOWN_DAYS} days`}>{rows(ended)}</Box>}
      <Pager {...paging} />
    </Layout>
  );
}

/** What stays held under a grant, and what GitHub cannot limit. */
function GrantNotes({ terms, open }: { terms: GrantTerms; open?: boolean }): Html {
  return (
    <details open={open}>
      <summary class="muted">What to know</summary>
      <Markdown text={bullets(KINDS[terms.kind].notes(terms))} />
    </details>
  );
}

/** Markdown. */
function repoNames(repos: Repo[]): string {
  const names = repos.map((repo) => code(fullName(repo)));
  return list(names, 3);
}

function News({ made, given, ended }: Props["news"]): Html | null {
  const text = [
    made.length > 0 && `You made ${count(made.length, "grant")}.`,
    given && `No new yes was needed: the grant ${code(given.id)} already lets ${termsText(given.terms)}.`,
    ended && `The grant ${code(ended.id)} has ended.`,
  ].find(Boolean);
  if (!text) return null;
  return (
    <Flash tone="success" icon="yes">
      <Inline text={text} />
    </Flash>
  );
}

function GrantRow({ visitor, now, readable, signed, news, overview }: Props & { overview: GrantOverview }): Html {
  const { grant, repos, suspended, until, uses } = overview;
  const { id, terms, ended } = grant;
  const home = readable.find((repo) => repo.id === grant.repoId);
  const approvers = list([...new Set(grant.yeses.map(({ by }) => nameOf(by)))]);
  const isSuspended = repos.length > 0 && [...suspended.values()].flat().length === repos.length;
  const mayChange = home !== undefined && atLeast(home.role, "write");
  const mayRenew = ended !== undefined || until !== undefined;
  return (
    <li class="row">
      <div class="grow">
        <div class="item">
          <Paragraph text={`${ended ? "It let" : "Lets"} ${termsText(terms)}`} />
          {!ended && (
            <Label tone={isSuspended ? "attention" : "success"}>{isSuspended ? "Suspended" : "In force"}</Label>
          )}
        </div>
        <p>
          <Inline
            text={
              ended ? `Ended ${utcMinute(ended.at)}, because ${ended.why}.` : `It lasts **${untilText(grant, until)}**.`
            }
          />{" "}
          {uses ? (
            <>
              <a href={`/ledger?grant=${id}`}>Used {count(uses.count, "time")}</a>, last{" "}
              <Time at={uses.lastAt} now={now} />.
            </>
          ) : (
            "Never used."
          )}
        </p>
        {[...suspended].map(([why, where]) => (
          <Paragraph class="caution attention" text={`Not in force in ${repoNames(where)}: ${why}.`} />
        ))}
        <p class="muted small">
          <Inline text={`${repoNames(repos) || "No repo yet"} · yes from ${approvers} · `} />{" "}
          {home ? <a href={`/requests/${grant.requestId}`}>{id}</a> : id}
          {terms.because && ` · ${terms.because}`}
        </p>
        {!ended && <GrantNotes terms={terms} open={news.made.length === 1 && news.made[0]?.id === id} />}
        {mayChange && (
          <div class="cluster">
            {!ended && (
              <Form visitor={visitor} action={`/grants/${id}/end`}>
                <Button class="btn-danger" aria-label={`End ${id}`} label="End" />
              </Form>
            )}
            {mayRenew && (
              <Form visitor={visitor} action={`/grants/${id}/renew`} signed={signed}>
                <Button aria-label={`Renew ${id}`} label="Renew" />
              </Form>
            )}
          </div>
        )}
      </div>
    </li>
  );
}
