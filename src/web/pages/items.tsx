import type { ItemVerdict } from "../../approval/decide.ts";
import { originText } from "../../policy/describe.ts";
import type { Origin } from "../../policy/policy.ts";
import { ruleText } from "../../views/needs.ts";
import { list, nameOf } from "../../views/text.ts";
import { type Html, Icon, Inline, Label } from "./parts.tsx";

/** Each item with its rules. Where all have the same rules and the same yeses, those are shown once. */
export function Items({ items }: { items: ItemVerdict[] }): Html {
  const alike = new Set(items.map(({ needs }) => JSON.stringify(needs))).size === 1;
  return (
    <>
      <ul class="rows">
        {items.map(({ item, met, needs }) => (
          <li class="row">
            {met ? (
              <Icon name="yes" tone="success" label="Approved" />
            ) : (
              <Icon name="waiting" tone="attention" label="Waiting" />
            )}
            <div class="grow">
              <div class="cluster spread">
                <span>
                  <Inline text={item.text} />
                </span>
                <Label tone={item.kind === "named" ? "danger" : "neutral"}>{item.id}</Label>
              </div>
              {!alike && <Needs needs={needs} />}
            </div>
          </li>
        ))}
      </ul>
      {alike && (
        <div class="box-foot">
          <Needs needs={items[0]?.needs ?? []} />
        </div>
      )}
    </>
  );
}

function Needs({ needs }: Pick<ItemVerdict, "needs">): Html {
  return (
    <>
      {needs.map(({ rule, by }) => (
        <p class="muted small">
          Needs <Inline text={ruleText(rule)} /> · <From origin={rule.origin} />
          {by.length > 0 && (
            <>
              {" "}
              · yes from <Inline text={list(by.map(nameOf))} />
            </>
          )}
        </p>
      ))}
    </>
  );
}

export function From({ origin }: { origin: Origin }): Html {
  return origin.layer === "default" ? (
    <span>the default</span>
  ) : (
    <span>
      set in <code>{originText(origin)}</code>
    </span>
  );
}
