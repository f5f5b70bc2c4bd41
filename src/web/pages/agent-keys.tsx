import { count } from "../../core/text.ts";
import type { AgentKey } from "../../store/agent-keys.ts";
import type { Visitor } from "../context.ts";
import { Button, Form } from "./controls.tsx";
import { Blank, type Html, Icon, ListBox, Panel } from "./parts.tsx";
import { LastUsed, Time } from "./time.tsx";

export const PASSKEY_ONLY_MEANS =
  "Your comments, reviews and buttons are then no yes in any repo, so an agent with your GitHub token cannot approve as you.";

type KeysProps = { visitor: Visitor; keys: AgentKey[]; publicUrl: string };

export function AgentKeys({ visitor, keys, publicUrl }: KeysProps): Html {
  if (keys.length === 0) {
    return (
      <div class="box">
        <Blank icon="key" title="You have no agent key">
          To let an agent ask and wait, run <code>kotharo login {publicUrl}</code> on its machine.
        </Blank>
      </div>
    );
  }
  return (
    <ListBox title={count(keys.length, "agent key")}>
      {keys.map(({ id, name, created_at, used_at, expires_at }) => (
        <li class="row">
          <Icon name="key" tone="neutral" />
          <div class="grow">
            <strong>{name}</strong>
            <p class="muted small">
              Added <Time at={created_at} /> · <LastUsed at={used_at} /> · expires on{" "}
              {new Date(expires_at).toISOString().slice(0, 10)}
            </p>
          </div>
          <Form visitor={visitor} action="/passkeys/revoke-key" hidden={{ key: id }}>
            <Button class="btn-sm btn-danger" aria-label={`Revoke ${name}`} label="Revoke" />
          </Form>
        </li>
      ))}
    </ListBox>
  );
}

type SwitchProps = { visitor: Visitor; on: boolean; enrolled: boolean };

export function PasskeyOnlySwitch({ visitor, on, enrolled }: SwitchProps): Html {
  return (
    <Panel title="Only my passkey says yes for me" stacked>
      <p>
        <strong>{on ? "This is on." : "This is off."}</strong>
      </p>
      <p class="muted small">{PASSKEY_ONLY_MEANS}</p>
      {enrolled ? (
        <Form visitor={visitor} action={`/passkeys/only/${on ? "off" : "on"}`} signed={on}>
          <Button class="btn-block" label={on ? "Switch off with passkey" : "Switch on"} />
        </Form>
      ) : (
        <p class="muted small">{on ? "You cannot say yes until you add a passkey." : "Add a passkey first."}</p>
      )}
    </Panel>
  );
}
