import type { Verdict } from "../../core/approval/decide.ts";
import type { Via } from "../../core/approval/request.ts";
import { fileNameOf } from "../../core/receipts/receipt.ts";
import { list, short } from "../../core/text.ts";
import { type Html, IconRow, ListBox, Paragraph } from "./parts.tsx";
import type { RequestProps } from "./request.tsx";
import { Time } from "./time.tsx";

const WAYS: Record<Via, string> = {
  comment: "In a comment",
  review: "In a review",
  button: "With the check's button",
  passkey: "With a passkey",
  web: "On this page",
};

type Shared = Pick<RequestProps, "receipts" | "now">;

export function AnswerList({ answers, receipts, now }: Shared & Pick<Verdict, "answers">): Html | null {
  if (answers.length === 0) return null;
  return (
    <ListBox title="Answers so far">
      {answers.map((entry) => (
        <AnswerRow {...entry} receipts={receipts} now={now} />
      ))}
    </ListBox>
  );
}

function AnswerRow({ answer, whyNot, receipts, now }: Shared & Verdict["answers"][number]): Html {
  const receipt = receipts.find((one) => one.answer.source === answer.source)?.receipt;
  const tone = answer.says === "yes" ? "success" : "danger";
  return (
    <IconRow icon={whyNot ? "void" : answer.says} tone={whyNot ? "neutral" : tone}>
      <p>
        <strong>{answer.by.login}</strong> said {answer.says}
        {answer.covers.length > 0 && ` to ${list(answer.covers)}`}
        {answer.reason && (
          <>
            :{" "}
            <q>
              <bdi>{answer.reason}</bdi>
            </q>
          </>
        )}
      </p>
      {whyNot && <Paragraph class="small" text={`**Does not count:** ${whyNot}.`} />}
      <p class="muted small">
        {WAYS[answer.via]}, <Time at={answer.at} now={now} /> · <code>{short(answer.handle)}</code>
        {receipt && (
          <>
            {" · "}
            <a href={`/requests/${receipt.statement.predicate.request}/receipts/${fileNameOf(receipt)}`} download>
              Download receipt
            </a>
          </>
        )}
      </p>
    </IconRow>
  );
}
