import { randomUUID } from "node:crypto";
import type { Child } from "hono/jsx";
import { countedYeses } from "../../core/approval/decide.ts";
import { allDenials, liftable, needsPasskey, standingDenials } from "../../core/approval/denials.ts";
import { atLeast, type Person, type Standing } from "../../core/approval/person.ts";
import type { Attempt, Item } from "../../core/approval/request.ts";
import { eligibilityOf } from "../../core/cards/eligibility.ts";
import type { View } from "../../core/cards/view.ts";
import { accountName } from "../../core/policy/names.ts";
import { list } from "../../core/text.ts";
import { Button, Form, TextField } from "./controls.tsx";
import { Box, type Html, Icon, Inline, Paragraph } from "./parts.tsx";
import type { RequestProps } from "./request.tsx";

type Props = RequestProps & { view: View };

export function AnswerBox(props: Props): Html {
  const { visitor, view } = props;
  const why = whyNoAnswer(props);
  if (why) {
    return (
      <Box title="Your answer">
        <Paragraph class="box-body muted" text={why} />
      </Box>
    );
  }
  const denied = standingDenials(view.verdict).some(({ by }) => by.id === visitor.person.id);
  return (
    <Box title="Your answer">
      <div class="box-body stack tight">
        <Approve {...props} />
        <TakeBack {...props} />
      </div>
      {!denied && (
        <div class="box-body">
          <AnswerForm page={props} says="no">
            <TextField label="Reason to deny (optional)" name="reason" maxlength={300} autocomplete="off" />
            <Button class="btn-danger btn-block" label="Deny" />
            {view.finalDenial && (
              <p class="muted small">
                <strong>A denial is final.</strong> <Inline text={view.finalDenial} />
              </p>
            )}
          </AnswerForm>
        </div>
      )}
    </Box>
  );
}

/** Markdown. */
function whyNoAnswer({ visitor, repo, standing, view }: Props): string | undefined {
  if (!repo.active) return "Kotharo no longer works in this repo.";
  if (!atLeast(standing.role, "write")) return "Only someone with write access to this repo can answer.";
  if (!view.agents?.includes(accountName(visitor.person.login))) return undefined;
  return "`github.agents` lists this account as an agent, and only a person can answer. Sign in as yourself.";
}

interface FormProps {
  page: Props;
  says: "yes" | "no" | "revoke";
  whose?: string;
  signed?: boolean;
  children: Child;
}

/** `token` binds the answer to what the page shows, and `once` makes a form that is sent twice one answer. */
function AnswerForm({ page: { visitor, request, view }, says, whose, signed, children }: FormProps): Html {
  const hidden = { token: view.token, says, whose, once: randomUUID() };
  return (
    <Form {...{ visitor, hidden, signed }} action={`/requests/${request.id}`}>
      {children}
    </Form>
  );
}

function Approve(props: Props): Html {
  const { visitor, standing, enrolled, view } = props;
  const { state } = view.verdict;
  const items = view.verdict.items.map(({ item }) => item);
  const part = eligibilityOf(view, visitor.person, standing);
  const formFor = (covered: Item[], mustSign: boolean): Html =>
    mustSign && !enrolled ? <Enrol {...props} /> : <ApproveForm {...props} items={covered} />;
  if (part.items.length > 0) return formFor(part.items, part.passkey || props.passkeyOnly);

  if (!part.whyNone) {
    const texts = {
      blocked: "No yes can help until that is fixed.",
      denied: "It has every yes it needs, but a denial stands.",
    };
    return (
      <p class="muted">{state === "blocked" || state === "denied" ? texts[state] : "It has every yes it needs."}</p>
    );
  }
  const mayStandIn = standing.role === "admin" && items.some(({ id }) => id === "settings");
  return (
    <>
      <Paragraph class="muted" text={`A yes from you would not help: ${part.whyNone}.`} />
      {mayStandIn && (
        <p class="muted small">If only settings change and nobody can meet the rule, an admin's yes counts.</p>
      )}
      {mayStandIn && formFor(items, takesPasskey(props))}
    </>
  );
}

function ApproveForm(props: Props & { items: Item[] }): Html {
  const { visitor, standing, enrolled, view, items } = props;
  const named = items.filter(({ kind }) => kind === "named");
  const next = items.find(({ kind }) => kind !== "named");
  const stop = next?.kind === "stop";
  const signed = enrolled && takesPasskey(props);
  const lifts = deniersOf(view, visitor.person, standing, signed);
  const whose = lifts.map((login) => (login === visitor.person.login ? "your denial" : `the denial by ${login}`));
  const verb = !next ? "Release" : stop ? `Approve ${next.id}` : "Approve";
  return (
    <AnswerForm page={props} says="yes" signed={signed}>
      {named.map(({ id, optional, text }) => (
        <label class="tick">
          {/* Browsers restore ticks by position, so after Back a tick could land on another gate. */}
          <input type="checkbox" name="item" value={id} autocomplete="off" required={!next && named.length === 1} />
          <span>
            {optional ? (
              <Inline text={text} />
            ) : (
              <>
                Release <code>{id}</code>
              </>
            )}
          </span>
        </label>
      ))}
      <button type="submit" class="btn btn-primary btn-block" name="covers" value={next ? "next" : "ticked"}>
        {signed && <Icon name="key" />}
        {signed ? `${verb} with passkey` : verb}
      </button>
      {stop && <Button class="btn-block" name="covers" value="all" label="Approve every stop and the merge" />}
      {lifts.length > 0 && <p class="muted small">A yes from you also lifts {list(whose)}.</p>}
      {next && named.some(({ optional }) => !optional) && <p class="muted small">Only what you tick is released.</p>}
    </AnswerForm>
  );
}

function Enrol({ request }: Props): Html {
  return (
    <>
      <p>This takes a passkey, and you have none yet. Adding one brings you back here.</p>
      <a class="btn btn-primary btn-block" href={`/passkeys?next=/requests/${request.id}`}>
        <Icon name="key" />
        Add a passkey
      </a>
    </>
  );
}

/** The logins of those whose denial this person can lift from the page. */
function deniersOf({ verdict }: View, by: Person, { role }: Standing, signed: boolean): string[] {
  const denialsSeen = allDenials(verdict).length;
  const attempt: Attempt = { source: "", by, via: signed ? "passkey" : "web", at: 0, denialsSeen };
  return [...new Set(liftable(verdict, attempt, role === "admin").map((denial) => denial.by.login))];
}

/** A button for each person whose denial the visitor can lift, and one for the visitor's own yes. */
function TakeBack(props: Props): Html {
  const { visitor, request, standing, enrolled, view } = props;
  const { person } = visitor;
  const signed = takesPasskey(props);
  const deniers = deniersOf(view, person, standing, signed);
  const saidYes = countedYeses(view.verdict).some(({ by, withdrawn }) => by.id === person.id && !withdrawn);
  const button = (whose: string, text: string, sign: boolean): Html => (
    <AnswerForm page={props} says="revoke" whose={whose} signed={sign}>
      <Button class="btn-block" icon={sign ? "key" : undefined} label={text} />
    </AnswerForm>
  );
  if (deniers.length > 0 && signed && !enrolled) {
    return (
      <p class="muted small">
        Lifting a denial <a href={`/passkeys?next=/requests/${request.id}`}>takes a passkey</a>.
      </p>
    );
  }
  return (
    <>
      {deniers.map((login) =>
        button(login, login === person.login ? "Lift my denial" : `Lift the denial by ${login}`, signed),
      )}
      {saidYes && !deniers.includes(person.login) && button(person.login, "Take back my yes", false)}
    </>
  );
}

function takesPasskey({ view, passkeyOnly }: Props): boolean {
  return passkeyOnly || needsPasskey(view.verdict);
}
