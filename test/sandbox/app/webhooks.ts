import { createHmac, randomUUID } from "node:crypto";
import { Agent, request } from "node:http";
import type { Hub } from "../model/hub.ts";

const ANSWER_WITHIN_MS = 10_000;
const MOST_BYTES = 25 * 2 ** 20;

export interface Webhook {
  guid: string;
  event: string;
  action: string | null;
  installationId: number | null;
  repositoryId: number | null;
  body: string;
}

export interface Delivery {
  id: number;
  webhook: Webhook;
  redelivery: boolean;
  at: string;
  ms: number;
  /** 0 when no answer came. */
  status: number;
}

interface Payload {
  action?: string;
  installation?: { id: number; node_id: string } | { id: number };
  repository?: { id: number };
  [field: string]: unknown;
}

/** Signs and sends webhooks. Like GitHub, it never retries by itself. */
export class Webhooks {
  /** The URL in the app's settings on GitHub. */
  address = "";
  /** The addresses of the running replicas, which take turns. */
  targets: string[] = [];
  /** Every webhook that was made, whatever became of it. */
  readonly made: Webhook[] = [];
  /** The attempts that GitHub lists. A dropped webhook has none. */
  readonly deliveries: Delivery[] = [];
  private readonly waiting: { webhook: Webhook; redelivery: boolean }[] = [];
  private readonly agent = new Agent({ keepAlive: true, timeout: 2000 });
  private sending = 0;
  private turn = 0;

  constructor(private readonly hub: Hub) {}

  /** Held webhooks are not in flight. */
  get inFlight(): number {
    return this.sending + (this.hub.faults.now.webhooks === "hold" ? 0 : this.waiting.length);
  }

  send(event: string, payload: Payload): void {
    const { faults } = this.hub;
    const webhook = {
      guid: randomUUID(),
      event,
      action: payload.action ?? null,
      installationId: payload.installation?.id ?? null,
      repositoryId: payload.repository?.id ?? null,
      body: JSON.stringify(payload),
    };
    this.made.push(webhook);
    if (faults.now.webhooks === "drop" || faults.happens(faults.now.chaos.drop)) return;
    if (Buffer.byteLength(webhook.body) > MOST_BYTES) return;
    this.enqueue(webhook, false);
    if (faults.happens(faults.now.chaos.repeat)) this.enqueue(webhook, true);
  }

  enqueue(webhook: Webhook, redelivery: boolean): void {
    const { faults } = this.hub;
    if (faults.happens(faults.now.chaos.reorder)) this.waiting.unshift({ webhook, redelivery });
    else this.waiting.push({ webhook, redelivery });
    setImmediate(() => this.pump());
  }

  pump(): void {
    const { webhooks, senders } = this.hub.faults.now;
    while (webhooks !== "hold" && this.sending < senders) {
      const next = this.waiting.shift();
      if (!next) return;
      const [at, start] = [this.hub.timestamp(), performance.now()];
      this.sending++;
      void this.post(next.webhook).then((status) => {
        this.deliveries.push({ ...next, id: this.hub.nextId(), at, ms: performance.now() - start, status });
        this.sending--;
        this.pump();
      });
    }
  }

  close(): void {
    this.targets = [];
    this.agent.destroy();
  }

  private async post({ guid, event, body }: Webhook): Promise<number> {
    const target = this.targets[this.turn++ % this.targets.length];
    if (!target) return 0;
    const signature = createHmac("sha256", this.hub.credentials.webhookSecret).update(body).digest("hex");
    const headers = {
      "content-type": "application/json",
      "user-agent": "GitHub-Hookshot/sandbox",
      "x-github-delivery": guid,
      "x-github-event": event,
      "x-github-hook-installation-target-id": this.hub.app.id,
      "x-github-hook-installation-target-type": "integration",
      "x-hub-signature-256": `sha256=${signature}`,
    };
    const options = { method: "POST", headers, agent: this.agent, signal: AbortSignal.timeout(ANSWER_WITHIN_MS) };
    return new Promise((resolve) => {
      request(target, options, (response) => resolve(response.resume().statusCode ?? 0))
        .on("error", () => resolve(0))
        .end(body);
    });
  }
}
