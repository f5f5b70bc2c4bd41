import { KEY_DAYS } from "../../store/agent-keys.ts";
import type { StoredPairing } from "../../store/pairings.ts";
import type { Visitor } from "../context.ts";
import { PASSKEY_ONLY_MEANS } from "./agent-keys.tsx";
import { Button, Form } from "./controls.tsx";
import { Heading, Layout } from "./layout.tsx";
import { Box, type Html } from "./parts.tsx";

interface Props {
  visitor: Visitor;
  pairing: StoredPairing;
  /** The visitor has a passkey. */
  enrolled: boolean;
  passkeyOnly: boolean;
}

export function PairingPage({ visitor, pairing, enrolled, passkeyOnly }: Props): Html {
  const action = `/pair/${pairing.id}`;
  return (
    <Layout title="Pair a machine" visitor={visitor}>
      <Heading title="Pair a machine">
        Go on only if you have just run <code>kotharo login</code> yourself, and it shows this code.
      </Heading>
      <div class="split">
        <Box title={<bdi>{pairing.machine}</bdi>}>
          <div class="box-body stack">
            <p class="pairing-code">{pairing.code}</p>
            <p>
              For {KEY_DAYS} days, agents on this machine can read the settings, ask for a yes and add handoff lines as{" "}
              <strong>{visitor.person.login}</strong>, wherever you have write access. They can never answer a request.
            </p>
          </div>
        </Box>
        <div class="side stack">
          <Box title="Your answer">
            <div class="box-body">
              <Form visitor={visitor} action={action} hidden={{ credential: "" }} signed={!enrolled}>
                {passkeyOnly ? (
                  <p>Only your passkey says yes for you. That stays on.</p>
                ) : (
                  <Offer enrolled={enrolled} />
                )}
                <Button class="btn-primary btn-block" label="Pair this machine" />
              </Form>
            </div>
            <div class="box-body">
              <Form visitor={visitor} action={`${action}/refuse`}>
                <Button class="btn-danger btn-block" label="Refuse" />
              </Form>
            </div>
          </Box>
        </div>
      </div>
    </Layout>
  );
}

function Offer({ enrolled }: { enrolled: boolean }): Html {
  return (
    <>
      <label class="tick">
        <input type="checkbox" name="passkeyOnly" checked />
        <strong>Only my passkey says yes for me</strong>
      </label>
      <p class="muted small">
        {PASSKEY_ONLY_MEANS} {!enrolled && "You have no passkey yet, so your browser will ask you to make one."}
      </p>
    </>
  );
}
