import { z } from "zod";
import type { Api } from "./api.ts";
import { tolerate } from "./errors.ts";

const MOST_PAGES = 500;

/** One try at delivering a webhook. Every try of one webhook has the same `guid`. */
export const HookDelivery = z.object({
  /** As text, because ids are 64 bits wide. */
  id: z.string(),
  guid: z.string(),
  at: z.number(),
  /** What this app answered, or 0 if it did not. */
  status: z.number(),
});
export type HookDelivery = z.infer<typeof HookDelivery>;

/** Newest first. */
export async function listHookDeliveries(app: Api, since: number, mostPages = MOST_PAGES): Promise<HookDelivery[]> {
  let pages = 0;
  return app.rest.paginate(app.rest.apps.listWebhookDeliveries, { per_page: 100 }, ({ data }, done) => {
    const recent = data
      .map((one) => ({ id: String(one.id), guid: one.guid, at: Date.parse(one.delivered_at), status: one.status_code }))
      .filter(({ at }) => at >= since);
    if (recent.length < data.length || ++pages >= mostPages) done();
    return recent;
  });
}

export function wasAccepted({ status }: HookDelivery): boolean {
  return status >= 200 && status < 300;
}

/** Says whether GitHub took the request. It refuses once a delivery is too old. */
export async function redeliver(app: Api, { id }: HookDelivery): Promise<boolean> {
  const route: string = "POST /app/hook/deliveries/{delivery_id}/attempts";
  return (await tolerate(app.rest.request(route, { delivery_id: id }), [400, 404, 422])) !== undefined;
}

export async function readHookSettings(app: Api): Promise<{ url?: string; contentType?: string }> {
  const { data } = await app.rest.apps.getWebhookConfigForApp();
  return { url: data.url, contentType: data.content_type };
}
