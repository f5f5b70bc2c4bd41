import { randomUUID } from "node:crypto";
import type { Child } from "hono/jsx";
import { placeOf } from "../../core/request.ts";
import { count } from "../../core/text.ts";
import type { Visitor } from "../context.ts";
import type { Progress } from "../progress.ts";
import { Form, LinkButton } from "./controls.tsx";
import { Heading, LivePage } from "./layout.tsx";
import { type Message, newsOf } from "./news.tsx";
import { capitalised, type Html, IconRow, Inline, ListBox, Paragraph } from "./parts.tsx";

/** Approves the requests whose `BatchTick` is ticked. It is `signed` for someone who has a passkey. */
export function BatchForm(props: { visitor: Visitor; signed: boolean; children: Child }): Html {
  return <Form {...props} action="/requests/batch" hidden={{ once: randomUUID() }} />;
}

/** `token` is that of the view which the row shows, so the yes is for that content and no other. */
export function BatchTick({ id, token, label }: { id: string; token: string; label: string }): Html {
  return <input type="checkbox" name="request" value={`${id}:${token}`} aria-label={label} autocomplete="off" />;
}

const GONE: Message = { tone: "neutral", icon: "void", text: "Your yes does not stand. Open the request to see why." };

/** What became of each yes. */
export function BatchPage({ visitor, rows, source }: { visitor: Visitor; rows: Progress[]; source: string }): Html {
  const isBusy = rows.some(({ stage }) => stage !== "settled");
  return (
    <LivePage id="answers" title="Your answers" visitor={visitor} isBusy={isBusy}>
      <Heading title="Your answers">Open a request to take your yes back, or to download its receipt.</Heading>
      <ListBox title={count(rows.length, "request")}>
        {rows.map(({ repo, request, stage }) => {
          const { view } = request;
          const { tone, icon, text } = (view && newsOf(view, stage, { source }, visitor.person)) ?? GONE;
          return (
            <IconRow icon={icon} tone={tone}>
              <a class="row-link" href={`/requests/${request.id}`}>
                <Inline text={capitalised(view?.title ?? request.id)} />
              </a>
              <p class="muted small">{placeOf(repo, request)}</p>
              <Paragraph text={text} />
            </IconRow>
          );
        })}
      </ListBox>
      <p>
        <LinkButton href="/" label="Back to the Inbox" />
      </p>
    </LivePage>
  );
}
