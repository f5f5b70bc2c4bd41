import { count } from "../../core/text.ts";
import type { AgentKey } from "../../store/agent-keys.ts";
import type { Passkey } from "../../store/passkeys.ts";
import type { Visitor } from "../context.ts";
import { AgentKeys, PasskeyOnlySwitch } from "./agent-keys.tsx";
import { Button, Form, TextField } from "./controls.tsx";
import { Heading, Layout } from "./layout.tsx";
import { Blank, Flash, type Html, IconRow, ListBox, Panel } from "./parts.tsx";
import { LastUsed, Time } from "./time.tsx";

interface Props {
  visitor: Visitor;
  passkeys: Passkey[];
  keys: AgentKey[];
  passkeyOnly: boolean;
  publicUrl: string;
  /** What the visitor has just done with a pairing. */
  pairing: string | undefined;
  /** Where to go once one is added. */
  next: string | undefined;
}

export function PasskeysPage({ visitor, passkeys, keys, passkeyOnly, publicUrl, pairing, next }: Props): Html {
  return (
    <Layout title="Passkeys" visitor={visitor}>
      <Heading title="Passkeys">An agent can use your token, but not your fingerprint, face or PIN.</Heading>
      {pairing === "confirmed" && (
        <Flash tone="success" icon="yes">
          You paired the machine. Its key is listed here once its terminal has collected it.
        </Flash>
      )}
      {pairing === "refused" && (
        <Flash tone="neutral" icon="void">
          You refused the pairing, so that machine gets no key.
        </Flash>
      )}
      <div class="split">
        <div class="stack">
          {passkeys.length === 0 ? (
            <div class="box">
              <Blank icon="key" title="You have no passkey yet">
                You need one to approve where a rule says <code>proof = "passkey"</code>.
              </Blank>
            </div>
          ) : (
            <ListBox title={count(passkeys.length, "passkey")}>
              {passkeys.map((passkey) => (
                <Row visitor={visitor} passkey={passkey} removable={passkeys.length > 1} />
              ))}
            </ListBox>
          )}
          <AgentKeys visitor={visitor} keys={keys} publicUrl={publicUrl} />
        </div>
        <div class="side stack">
          <PasskeyOnlySwitch visitor={visitor} on={passkeyOnly} enrolled={passkeys.length > 0} />
          <Panel title="Add a passkey">
            <Form visitor={visitor} action="/passkeys" hidden={{ next, credential: "" }} signed>
              <TextField
                label="Name"
                name="name"
                maxlength={60}
                placeholder="Such as Phone or Work laptop"
                autocomplete="off"
              />
              <Button class="btn-primary btn-block" icon="key" label="Add a passkey" />
              {passkeys.length > 0 && (
                <p class="muted small">You are asked twice: first for a passkey that you have, then for the new one.</p>
              )}
            </Form>
          </Panel>
          <p class="muted small">
            Your last passkey cannot be removed. If you lose them all, ask the operator to run{" "}
            <code>kotharo passkeys reset {visitor.person.login}</code>.
          </p>
        </div>
      </div>
    </Layout>
  );
}

function Row({ visitor, passkey, removable }: { visitor: Visitor; passkey: Passkey; removable: boolean }): Html {
  const summary = (
    <div class="item">
      <div class="grow">
        <strong>{passkey.name}</strong>
        <p class="muted small">
          Added <Time at={passkey.created_at} /> · <LastUsed at={passkey.used_at} />
        </p>
      </div>
      {removable && <Button class="btn-sm btn-danger" aria-label={`Remove ${passkey.name}`} label="Remove" />}
    </div>
  );
  return (
    <IconRow icon="key" tone="success">
      {/* The form holds the whole row, so that its message gets a line of its own. */}
      {removable ? (
        <Form visitor={visitor} action="/passkeys/remove" hidden={{ passkey: passkey.id }} signed>
          {summary}
        </Form>
      ) : (
        summary
      )}
    </IconRow>
  );
}
