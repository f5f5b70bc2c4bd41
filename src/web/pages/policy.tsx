import { emptyText } from "../../core/policy/describe.ts";
import { POLICY_NOT_KEPT, type PolicyValues } from "../../store/policies.ts";
import type { Visitor } from "../context.ts";
import { Heading, Layout } from "./layout.tsx";
import { Blank, type Html, ListBox } from "./parts.tsx";

interface Props {
  visitor: Visitor;
  digest: string;
  values?: PolicyValues;
}

export function PolicyPage({ visitor, digest, values }: Props): Html {
  return (
    <Layout title="Policy" visitor={visitor}>
      <Heading title={`Policy ${digest}`}>
        The settings in force when a <a href="/ledger">ledger</a> entry with this digest was made, from all layers.
      </Heading>
      {values ? (
        <ListBox title="Settings">
          {Object.entries(values).map(([key, entries]) => (
            <li class="row">
              <div>
                <code>{key}</code>
                <div>{entries.join(key === "github.approval" ? " · " : ", ") || emptyText(key)}</div>
              </div>
            </li>
          ))}
        </ListBox>
      ) : (
        <Blank icon="ledger" title="These settings were not kept">
          {POLICY_NOT_KEPT}
        </Blank>
      )}
    </Layout>
  );
}
