import { atLeast, type Role } from "../../core/approval/person.ts";
import { fullName } from "../../core/repo.ts";
import { bullets, code, count } from "../../core/text.ts";
import type { ProposedGrant } from "../../gates/grants/rollout/propose.ts";
import type { Rollout } from "../../gates/grants/rollout/read.ts";
import {
  deedLines,
  headline,
  leftOver,
  PROFILE_ADVICE,
  privateAppOf,
  proposalNotes,
  proposalWords,
} from "../../gates/grants/rollout/text.ts";
import { KINDS } from "../../gates/shared/grants/kinds/index.ts";
import { durationText, termsText } from "../../gates/shared/grants/text.ts";
import type { Visitor } from "../context.ts";
import { Button, Form, RepoFilter, TextField } from "./controls.tsx";
import { Heading, Layout } from "./layout.tsx";
import { Blank, type Html, Icon, ListBox, Markdown, Panel, Paragraph } from "./parts.tsx";

/** As many as one tap accepts. */
export const MOST_PROPOSALS = 40;

export function appIdField(slug: string): string {
  return `app-id:${slug}`;
}

interface Props {
  visitor: Visitor;
  q: string;
  /** How many observed repos the visitor can read. */
  observed: number;
  roles: Map<number, Role>;
  /** One for each owner. */
  rollouts: Rollout[];
  /** The visitor has a passkey. */
  signed: boolean;
}

export function RolloutPage(props: Props): Html {
  const { visitor, q, observed, rollouts } = props;
  return (
    <Layout title="Roll-out" visitor={visitor}>
      <Heading title="Roll-out">
        What Kotharo would have held in the repos that it only observes, and the <a href="/grants">grants</a> that would
        keep the routine part working once it enforces.
      </Heading>
      {(q || observed > 1) && <RepoFilter action="/rollout" q={q} />}
      {rollouts.length === 0 && (
        <Blank icon="repo" title={q ? "No observed repo has that name" : "No repo of yours is observed"}>
          The operator names the repos to observe in <code>KOTHARO_OBSERVE</code>.
        </Blank>
      )}
      {rollouts.map((rollout) => (
        <Owner {...props} rollout={rollout} />
      ))}
    </Layout>
  );
}

function Owner(props: Props & { rollout: Rollout }): Html {
  const { rollout } = props;
  const left = leftOver(rollout);
  return (
    <>
      <p>
        <strong>{rollout.repos[0]?.owner}:</strong> {headline(rollout)}{" "}
        <a href="/ledger?event=observed">See each in the ledger</a>
      </p>
      {rollout.proposals.length > 0 && <Proposals {...props} />}
      {left.length > 0 && (
        <ListBox title="What is left">
          {left.map(({ advice, lines }) => (
            <li class="row">
              <div class="grow">
                <Markdown text={`${advice}\n\n${bullets(lines)}`} />
              </div>
            </li>
          ))}
        </ListBox>
      )}
      {rollout.granted.length > 0 && (
        <Panel title="Covered by grants in force">
          <Markdown text={bullets(deedLines(rollout.granted))} />
        </Panel>
      )}
    </>
  );
}

function Proposals({ visitor, roles, signed, rollout }: Props & { rollout: Rollout }): Html {
  const shown = rollout.proposals.slice(0, MOST_PROPOSALS);
  const more = rollout.proposals.length - shown.length;
  const mayAccept = ({ home, terms }: ProposedGrant): boolean =>
    atLeast(roles.get(home.id) ?? "none", KINDS[terms.kind].role);
  const own = shown.filter(mayAccept);
  const privateApps = new Set(own.flatMap(({ terms }) => privateAppOf(rollout, terms) ?? []));
  return (
    <Form visitor={visitor} action="/rollout" signed={signed}>
      <ListBox title="Proposed grants">
        {shown.map((proposal) => (
          <ProposalRow {...proposal} mayAccept={mayAccept(proposal)} />
        ))}
      </ListBox>
      {more > 0 && <p class="muted">{count(more, "smaller proposal")} will show once these are accepted.</p>}
      {rollout.lacksProfile && <p class="muted">{PROFILE_ADVICE}</p>}
      {[...privateApps].map((slug) => (
        <TextField
          label={`The App ID of ${slug}, from its settings page. It is a private app, so GitHub does not tell Kotharo.`}
          name={appIdField(slug)}
          inputmode="numeric"
          autocomplete="off"
        />
      ))}
      {own.length > 0 && (
        <p>
          <Button class="btn-primary" label="Accept the ticked grants" />
        </p>
      )}
    </Form>
  );
}

function ProposalRow({ home, terms, seen, mayAccept }: ProposedGrant & { mayAccept: boolean }): Html {
  const words = proposalWords(terms);
  const where = terms.repos ? "" : `, in ${code(fullName(home))}`;
  return (
    <li class="row">
      {mayAccept ? (
        <label class="row-tick">
          <input type="checkbox" name="grant" value={`${home.id} ${words}`} aria-label={words} checked />
        </label>
      ) : (
        <Icon name="info" />
      )}
      <div class="grow">
        <Paragraph text={`Let ${termsText(terms)}${where}, **${durationText(terms)}**`} />
        <Markdown text={bullets(deedLines(seen))} />
        <Paragraph class="muted small" text={proposalNotes(terms).join(" ")} />
        {!mayAccept && <p class="muted small">An admin of {fullName(home)} can accept this.</p>}
      </div>
    </li>
  );
}
