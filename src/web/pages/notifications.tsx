import { count } from "../../core/text.ts";
import type { Device } from "../../store/push-devices.ts";
import type { Visitor } from "../context.ts";
import { Button, Form } from "./controls.tsx";
import { Heading, Layout } from "./layout.tsx";
import { Blank, Box, Flash, type Html, IconRow, Label, ListBox } from "./parts.tsx";
import { Time } from "./time.tsx";

interface Props {
  visitor: Visitor;
  devices: Device[];
  publicKey: string;
  /** A test notice has just been queued. */
  tested: boolean;
}

export function NotificationsPage({ visitor, devices, publicKey, tested }: Props): Html {
  return (
    <Layout title="Notifications" visitor={visitor}>
      <Heading title="Notifications">
        One notice for each request that your yes would move on, one reminder, and breaches in repos that you
        administer.
      </Heading>
      {tested && (
        <Flash tone="accent" icon="info">
          A test notice is on its way. If it does not arrive, <a href="/notifications">reload this page</a> to see why.
        </Flash>
      )}
      <div class="split">
        <div class="side stack">
          <ThisDevice visitor={visitor} publicKey={publicKey} />
        </div>
        {devices.length === 0 ? (
          <div class="box">
            <Blank icon="bell" title="No device is notified yet">
              Open this page on each phone or computer that should hear, and turn notifications on there.
            </Blank>
          </div>
        ) : (
          <ListBox title={count(devices.length, "device")}>
            {devices.map((device) => (
              <Row visitor={visitor} device={device} />
            ))}
          </ListBox>
        )}
      </div>
    </Layout>
  );
}

/** Only the browser knows its own state, so the page's script shows one of these parts. */
function ThisDevice({ visitor, publicKey }: Pick<Props, "visitor" | "publicKey">): Html {
  return (
    <Box title="This device">
      <div id="this-device" class="box-body stack tight" data-key={publicKey}>
        <noscript>Turning notifications on needs JavaScript.</noscript>
        <div data-state="off" hidden>
          <Form visitor={visitor} action="/notifications" hidden={{ subscription: "" }}>
            <Button class="btn-primary btn-block" icon="bell" label="Turn on notifications" />
          </Form>
        </div>
        <p data-state="on" hidden>
          <strong>Notifications are on here.</strong> They stay on when you sign out.
        </p>
        <p data-state="blocked" hidden>
          This browser blocks notifications from Kotharo. Allow them in its settings for this site, then reload.
        </p>
        <p data-state="unsupported" hidden>
          This browser cannot get notifications here. On an iPhone or iPad, tap Share, then Add to Home Screen, and open
          this page from there. Elsewhere they need HTTPS and a window that is not private.
        </p>
        <p class="small" role="alert" />
        <p class="muted small">A notice names the repo and the branch, and opens the request. It cannot answer.</p>
      </div>
    </Box>
  );
}

function Row({ visitor, device }: { visitor: Visitor; device: Device }): Html {
  const { id, name, created_at, problem } = device;
  return (
    <IconRow icon="bell" tone={problem ? "attention" : "success"}>
      <p>
        <strong>{name}</strong>{" "}
        <span data-device={id} hidden>
          <Label tone="accent">This device</Label>
        </span>
      </p>
      <p class="muted small">
        Added <Time at={created_at} />
      </p>
      {problem && (
        <p class="small">
          Its last notice was not delivered: {problem}. If a test fails too, remove it and turn it on again.
        </p>
      )}
      <div class="cluster">
        <Form visitor={visitor} action="/notifications/test" hidden={{ device: id }}>
          <Button class="btn-sm" aria-label={`Send a test to ${name}`} label="Send a test" />
        </Form>
        <Form visitor={visitor} action="/notifications/remove" hidden={{ device: id }}>
          <Button class="btn-sm btn-danger" aria-label={`Remove ${name}`} label="Remove" />
        </Form>
      </div>
    </IconRow>
  );
}
