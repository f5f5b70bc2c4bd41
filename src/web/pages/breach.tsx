import { atLeast, type Role } from "../../core/approval/person.ts";
import { NO_SHA, shortName } from "../../core/refs.ts";
import { fullName, type Repo } from "../../core/repo.ts";
import { short } from "../../core/text.ts";
import { settledText } from "../../gates/breaches/settle.ts";
import type { Breach } from "../../store/breaches.ts";
import type { Visitor } from "../context.ts";
import { Button, Form, TextField } from "./controls.tsx";
import { Heading, Layout } from "./layout.tsx";
import { capitalised, Flash, type Html, Inline, Label, Panel, Paragraph } from "./parts.tsx";
import { Time } from "./time.tsx";

interface Props {
  visitor: Visitor;
  breach: Breach;
  repo: Repo;
  role: Role;
  /** The open requests to acknowledge it. */
  asked: { id: string; facts: { reason: string } }[];
  webUrl: string;
}

export function BreachPage(props: Props): Html {
  const { visitor, breach, repo, role } = props;
  const { id, state, settled } = breach;
  const mayAsk = atLeast(role, "write") && repo.active;
  return (
    <Layout title={`Breach ${id}`} visitor={visitor}>
      <Heading title={`Breach in ${fullName(repo)}`}>
        <Label tone={state === "open" ? "danger" : "done"}>{capitalised(state)}</Label> <code>{breach.action}</code>{" "}
        without a yes, found <Time at={breach.at} />. Its id is <code>{id}</code>.
      </Heading>
      {settled && (
        <Flash tone="success" icon="yes">
          <Inline text={`It was ${settledText(breach)}.`} />{" "}
          {settled.requestId && <a href={`/requests/${settled.requestId}`}>See the request</a>}
        </Flash>
      )}
      <WhatHappened {...props} />
      {mayAsk && state !== "restored" && <Restore {...props} />}
      {mayAsk && state === "open" && <Acknowledge {...props} />}
    </Layout>
  );
}

function WhatHappened({ breach: { text, advice, pull, sha, move }, repo, webUrl }: Props): Html {
  const repoUrl = `${webUrl}/${fullName(repo)}`;
  const hasDiff = move && sha && ![NO_SHA, sha].includes(move.from);
  return (
    <Panel title="What happened" stacked>
      <Paragraph text={`${text} ${advice ?? ""}`} />
      <p class="cluster">
        {pull && <a href={`${repoUrl}/pull/${pull}`}>Pull request #{pull}</a>}
        {hasDiff && <a href={`${repoUrl}/compare/${move.from}..${sha}`}>What changed</a>}
        {sha && <a href={`${repoUrl}/commit/${sha}`}>Commit {short(sha)}</a>}
        <a href={`/ledger?${new URLSearchParams({ repo: fullName(repo) })}`}>The repo's ledger</a>
      </p>
    </Panel>
  );
}

function Restore({ visitor, breach: { id, move, restoreId } }: Props): Html | null {
  if (!move) return null;
  const name = <code>{shortName(move.ref)}</code>;
  return (
    <Panel title="Undo it">
      {restoreId ? (
        <Form visitor={visitor} action={`/breaches/${id}/restore`}>
          <p>
            {move.from === NO_SHA ? (
              <>This asks to remove {name}.</>
            ) : (
              <>
                This asks to put {name} back at <code>{short(move.from)}</code>.
              </>
            )}{" "}
            The request shows what would be lost, and needs a yes.
          </p>
          <p>
            <Button label="Restore" />
          </p>
        </Form>
      ) : (
        <p>
          The old tip of {name} is not saved, or no longer. It was <code>{move.from}</code>.
        </p>
      )}
    </Panel>
  );
}

function Acknowledge({ visitor, breach, role, asked }: Props): Html {
  return (
    <Panel title="Accept it as it is" stacked>
      {asked.map(({ id, facts }) => (
        <p>
          That has been asked, for the reason “{facts.reason}”. <a href={`/requests/${id}`}>Open the request</a>
        </p>
      ))}
      <Form visitor={visitor} action={`/breaches/${breach.id}/acknowledge`}>
        <TextField label="Why can it stay?" name="reason" maxlength={300} required />
        <p class="muted small">
          {role === "admin" ? "This is your yes as an admin." : "This asks an admin for a yes."} The breach and your
          reason stay in the ledger.
        </p>
        <p>
          <Button label="Acknowledge" />
        </p>
      </Form>
    </Panel>
  );
}
