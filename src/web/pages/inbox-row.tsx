import type { ItemVerdict } from "../../core/approval/decide.ts";
import { type Caution, cautionsOf } from "../../core/cards/cautions.ts";
import type { Eligibility } from "../../core/cards/eligibility.ts";
import { dueItems } from "../../core/cards/needs.ts";
import { plainText } from "../../core/cards/plain-text.ts";
import type { View } from "../../core/cards/view.ts";
import { count } from "../../core/text.ts";
import { BatchTick } from "./batch.tsx";
import { capitalised, type Html, Icon, Inline, Label, type Tone } from "./parts.tsx";
import { durationText, Time } from "./time.tsx";

/** Items that call for caution are all shown, however many there are. */
const OTHER_ITEMS_SHOWN = 4;

const LABELS: Record<Exclude<Caution, { item: unknown }>["kind"], [Tone, string]> = {
  irreversible: ["danger", "Cannot be undone"],
  "loses-commits": ["danger", "Loses commits"],
  "closes-pulls": ["danger", "Closes pull requests"],
  rollback: ["danger", "Rollback"],
  "loosens-settings": ["danger", "Loosens settings"],
  "changed-since-yes": ["attention", "Changed since your yes"],
  "protected-ref": ["attention", "Long-lived branch or tag"],
  production: ["attention", "Production"],
  "changes-settings": ["attention", "Changes settings"],
  draft: ["attention", "Draft"],
  "exact-text": ["attention", "Open to read the command"],
  unassessed: ["attention", "Open to review"],
};

export interface InboxRow {
  id: string;
  /** `owner/name`. */
  repo: string;
  thread?: number;
  createdAt: number;
  view: View;
  part: Eligibility;
  /** Their yes would take a passkey, and they have none. */
  lacksPasskey: boolean;
  tickable: boolean;
}

export function RequestRow({ row, personId }: { row: InboxRow; personId: number }): Html {
  const { id, repo, thread, createdAt, view } = row;
  const cautions = cautionsOf(view, personId);
  const place = thread ? `${repo} #${thread}` : repo;
  return (
    <li id={`request-${id}`} class="row">
      {row.tickable ? (
        // biome-ignore lint/a11y/noLabelWithoutControl: `BatchTick` is the control.
        <label class="row-tick">
          <BatchTick id={id} token={view.token} label={`${plainText(view.title)}, ${place}`} />
        </label>
      ) : (
        <span class="row-tick">
          <Icon name={row.lacksPasskey ? "key" : "alert"} tone="attention" label="Open it to answer" />
        </span>
      )}
      <div class="grow">
        <a class="row-link" href={`/requests/${id}`}>
          <Inline text={capitalised(view.title)} />
        </a>
        <p class="summary">{view.summary && <Inline text={view.summary} />}</p>
        <div class="cluster labels">
          {cautions.map((one) => !("item" in one) && <Label tone={LABELS[one.kind][0]}>{LABELS[one.kind][1]}</Label>)}
          {view.waiter && (
            <Label tone="accent">
              {capitalised(view.waiter)} blocked for {durationText(Date.now() - (view.waitingSince ?? createdAt))}
            </Label>
          )}
          {row.lacksPasskey && <Label tone="neutral">Add a passkey first</Label>}
        </div>
        <Items row={row} cautions={cautions} />
        <p class="muted small">
          {place} · asked <Time at={createdAt} />
          {view.requester && !view.summary && ` by ${view.requester.login}`}
        </p>
      </div>
    </li>
  );
}

function Items({ row, cautions }: { row: InboxRow; cautions: Caution[] }): Html {
  const { items } = row.view.verdict;
  const kindOf = ({ item }: ItemVerdict): Caution["kind"] | undefined =>
    cautions.find((one) => "item" in one && one.item === item)?.kind;
  const others = items.filter((entry) => !kindOf(entry) && entry.item.kind === "plain");
  return (
    <ul class="covers small">
      {items.filter(kindOf).map((entry) => (
        <li class={kindOf(entry) === "stop" ? "caution attention" : "caution danger"}>
          <Inline text={entry.item.text} />
          {whoseTurn(row, entry)}
        </li>
      ))}
      {others.slice(0, OTHER_ITEMS_SHOWN).map(({ item }) => (
        <li>
          <Inline text={item.text} />
        </li>
      ))}
      {others.length > OTHER_ITEMS_SHOWN && <li>And {count(others.length - OTHER_ITEMS_SHOWN, "more item")}</li>}
    </ul>
  );
}

function whoseTurn({ view, part }: InboxRow, entry: ItemVerdict): string | undefined {
  if (entry.met) return " (has its yes)";
  const isOthers = dueItems(view.verdict).includes(entry) && !part.items.some(({ id }) => id === entry.item.id);
  return isOthers ? " (needs someone else)" : undefined;
}
