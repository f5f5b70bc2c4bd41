import { verifyWithFallback } from "@octokit/webhooks-methods";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { except } from "hono/combine";
import type { Probot } from "probot";
import { jsonOrUndefined } from "../core/json.ts";
import { isTable } from "../core/policy/diagnostics.ts";
import { inTime } from "./in-time.ts";
import type { ServerServices } from "./open.ts";

/** GitHub sends nothing larger. */
const MAX_BYTES = 25 * 2 ** 20;
/** GitHub waits ten seconds for an answer. If a delivery is stored after we answered 503, its repeat is ignored. */
const STORE_WITHIN_MS = 9000;

type Event = Parameters<Probot["receive"]>[0];

/** Answers 202 only once the delivery is on disk. Probot's own middleware does so after 9 s, stored or not. */
export function webhookRoutes({ config, github, log }: ServerServices, count: (status: number) => void): Hono {
  const previousSecrets = config.previousWebhookSecret ? [config.previousWebhookSecret] : [];
  const limit = bodyLimit({
    maxSize: MAX_BYTES,
    onError: (c) => c.text("A webhook's body may have at most 25 MB.\n", 413, { connection: "close" }),
  });

  return new Hono().post(
    config.webhookPath,
    async (c, next) => {
      await next();
      count(c.res.status);
    },
    // The limit wraps each body in a web stream, which costs more than all the rest of a small webhook.
    except((c) => Number(c.req.header("content-length")) <= MAX_BYTES, limit),
    async (c) => {
      // Not `c.req.text()`, which drops a byte order mark that the signature covers.
      const body = Buffer.from(await c.req.arrayBuffer()).toString();
      if (!body) return c.text("The body is empty.\n", 400);
      const signature = c.req.header("x-hub-signature-256");
      if (!signature || !(await verifyWithFallback(config.webhookSecret, body, signature, previousSecrets))) {
        log.warn("Refused a webhook whose signature does not match WEBHOOK_SECRET.");
        return c.text("X-Hub-Signature-256 does not match the webhook secret.\n", 401);
      }
      const [id, name] = [c.req.header("x-github-delivery"), c.req.header("x-github-event")];
      if (!id || !name || !/^[!-~]{1,200}$/.test(id) || !/^\w{1,100}$/.test(name)) {
        return c.text("X-GitHub-Delivery or X-GitHub-Event is missing or malformed.\n", 400);
      }
      const payload = jsonOrUndefined(body);
      if (!isTable(payload))
        return c.text("The body is not a JSON object. Set the webhook's content type to JSON.\n", 400);

      const stored = github.probot.receive({ id, name, payload } as Event).then(() => true);
      if (!(await inTime(STORE_WITHIN_MS, stored, false))) {
        // Probot logs the cause.
        log.error({ delivery: id, event: name }, "Could not store a webhook.");
        return c.text("The delivery was not stored. Send it again.\n", 503);
      }
      log.info({ delivery: id, event: name }, "Stored a webhook.");
      return c.text("Stored.\n", 202);
    },
  );
}
