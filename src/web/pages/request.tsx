import { standingDenials } from "../../core/approval/denials.ts";
import { atLeast, type Standing } from "../../core/approval/person.ts";
import type { Answer, EndState, OpenState } from "../../core/approval/request.ts";
import { deniedBy, STATE_LABELS } from "../../core/cards/card.ts";
import { type Ending, pageWording, type Section } from "../../core/cards/view.ts";
import type { Receipt } from "../../core/receipts/receipt.ts";
import { fullName, type Repo } from "../../core/repo.ts";
import type { Request } from "../../core/request.ts";
import { short } from "../../core/text.ts";
import type { ChangeDetails } from "../../github/change-details.ts";
import type { Visitor } from "../context.ts";
import type { Stage } from "../progress.ts";
import { AnswerBox } from "./answer-box.tsx";
import { AnswerList } from "./answer-list.tsx";
import { ChangeBoxes } from "./change.tsx";
import { From, Items } from "./items.tsx";
import { LivePage } from "./layout.tsx";
import { News, type Outcome } from "./news.tsx";
import {
  Blank,
  Box,
  capitalised,
  Flash,
  Folded,
  type Html,
  Icon,
  type IconName,
  Inline,
  Markdown,
  Paragraph,
  type Tone,
} from "./parts.tsx";
import { Time } from "./time.tsx";
import { UndoBox } from "./undo-box.tsx";

export interface RequestProps {
  visitor: Visitor;
  request: Request;
  repo: Repo;
  standing: Standing;
  /** The visitor has a passkey. */
  enrolled: boolean;
  /** The visitor has switched on "Only my passkey says yes for me". */
  passkeyOnly: boolean;
  outcome: Outcome | undefined;
  stage: Stage;
  /** Missing if the request is about no commits, or asks nothing now. */
  details: ChangeDetails | undefined;
  receipts: { answer: Answer; receipt: Receipt }[];
  webUrl: string;
  now: number;
}

const LOOKS: Record<OpenState | EndState, { tone: Tone; name: IconName }> = {
  waiting: { tone: "attention", name: "waiting" },
  approved: { tone: "success", name: "yes" },
  allowed: { tone: "success", name: "yes" },
  denied: { tone: "danger", name: "no" },
  blocked: { tone: "danger", name: "alert" },
  done: { tone: "done", name: "yes" },
  closed: { tone: "neutral", name: "void" },
};

const YES_EXPIRED: Ending = {
  state: "closed",
  label: "Expired",
  text: "Its yes was not used in time. If it is still wanted, ask again.",
};

const UNCONFIRMED = { ...LOOKS.waiting, label: "Waiting for GitHub" };

export function RequestPage(props: RequestProps): Html {
  const { visitor, request, repo, outcome, stage, details, webUrl, now } = props;
  const { view } = request;
  const place = request.thread ? `${fullName(repo)} #${request.thread}` : fullName(repo);
  const isMerge = request.gate === "merge";
  const threadUrl = `${webUrl}/${fullName(repo)}${request.thread ? `/${isMerge ? "pull" : "issues"}/${request.thread}` : ""}`;
  const thread = <a href={threadUrl}>{place}</a>;
  if (!view) {
    return (
      <LivePage id="request" title={place} visitor={visitor} isBusy>
        <Blank icon="waiting" title="Nothing to show yet">
          Kotharo has not read this request. It shows here in a moment, or see {thread}.
        </Blank>
      </LivePage>
    );
  }

  const { verdict, goAhead } = view;
  // Show an expired yes as ended now, though the stored request ends only when its job next reads it.
  const ending = view.ending ?? (goAhead?.until !== undefined && now >= goAhead.until ? YES_EXPIRED : undefined);
  const sections = view.sections.filter(({ writersOnly }) => !writersOnly || atLeast(props.standing.role, "write"));
  const look = LOOKS[ending?.state ?? verdict.state];
  const state =
    stage === "unconfirmed" ? UNCONFIRMED : { ...look, label: ending?.label ?? STATE_LABELS[verdict.state] };
  const { from, to } = view.change ?? {};
  const diffUrl = `${webUrl}/${fullName(repo)}/${from ? `compare/${from}...${to}` : `commit/${to}`}`;
  return (
    <LivePage id="request" title={place} visitor={visitor} isBusy={stage !== "settled"}>
      <div class="news">
        <News {...{ outcome, stage, view }} person={visitor.person} />
      </div>
      <div class="page-head stack tight">
        <h1>
          <Inline text={capitalised(view.title)} />
        </h1>
        {view.summary && <Paragraph class="summary" text={view.summary} />}
        <div class="cluster">
          <span class={`state ${state.tone}`}>
            <Icon name={state.name} />
            {state.label}
          </span>
          <p class="muted">
            {thread} · asked <Time at={request.createdAt} now={now} />
            {view.requester && !view.summary && (
              <>
                {" "}
                by <strong>{view.requester.login}</strong>
              </>
            )}
            {isMerge && (
              <>
                {" "}
                ·{" "}
                <a class="nowrap" href={`${threadUrl}/files`}>
                  See the changes
                </a>
              </>
            )}
          </p>
        </div>
      </div>
      <div class="split">
        <div class="stack">
          {ending && (
            <Flash tone={look.tone} icon={look.name}>
              <Markdown text={ending.pageText ?? ending.text} />
            </Flash>
          )}
          {!ending && view.blocker && (
            <Flash tone="danger" icon="alert">
              <Markdown text={view.blocker} />
            </Flash>
          )}
          {!ending &&
            standingDenials(verdict).map((denial) => (
              <Flash tone="danger" icon="no">
                <Inline text={deniedBy(denial)} />
              </Flash>
            ))}
          <Box title={ending ? "What was asked" : "What a yes covers"}>
            {/* An extra that nobody has taken shows only as a tick box. */}
            <Items items={verdict.items.filter(({ item, met }) => met || !item.optional)} />
          </Box>
          {!ending && view.notes.length > 0 && (
            <Flash tone="neutral" icon="info">
              <Markdown text={view.notes.map(pageWording).join("\n\n")} />
            </Flash>
          )}
          <Sections sections={sections} open />
          {details && <ChangeBoxes details={details} diffUrl={diffUrl} />}
        </div>
        <div class="side stack">
          <Outdated id={request.id} />
          {ending ? (
            <UndoBox {...props} ending={ending} />
          ) : (
            stage !== "pending" && <AnswerBox {...props} view={view} />
          )}
          <p class="muted small">
            {isMerge ? "Head" : "Request"} <code>{short(view.handle)}</code> · policy <code>{view.policy}</code>
            <br />
            Level <strong>{view.level.value}</strong> · <From origin={view.level.origin} />
          </p>
        </div>
        <div class="stack">
          <AnswerList {...props} answers={verdict.answers} />
          <Sections sections={sections} open={false} />
        </div>
      </div>
    </LivePage>
  );
}

/** Shown when the request changes while its page is open, so that Approve never covers content that was not read. */
function Outdated({ id }: { id: string }): Html {
  return (
    <div data-outdated hidden>
      <Flash tone="attention" icon="alert">
        <strong>This request has changed.</strong> <a href={`/requests/${id}`}>Show it as it is now</a>
      </Flash>
    </div>
  );
}

/** The open or the folded sections. On a phone, the open ones come before the buttons and the folded ones after. */
function Sections({ sections, open }: { sections: Section[]; open: boolean }): Html {
  return (
    <>
      {sections
        .filter((section) => Boolean(section.open) === open)
        .map(({ title, body }) => (
          <Folded title={<Inline text={title} />} open={open}>
            <div class="box-body">
              <Markdown text={body} />
            </div>
          </Folded>
        ))}
    </>
  );
}
