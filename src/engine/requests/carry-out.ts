import { mayPass } from "../../core/approval/request.ts";
import { runAllThenThrow, runSteps } from "../../core/failures.ts";
import type { Request } from "../../core/request.ts";
import { gateOf } from "../feature.ts";
import type { GateContext } from "../gate.ts";
import type { Channel } from "./channel.ts";
import { wasFrozenSince } from "./freeze.ts";
import type { OpenRequest } from "./open-request.ts";
import type { OpenRequests } from "./open-requests.ts";
import { recordShown, showableFrom, waitUntilShowable } from "./shown.ts";
import { saveGoAhead } from "./verdicts.ts";

/** Acts on the stored verdicts. Checks go before cards, and one request's failure keeps no other waiting. */
export async function carryOutVerdicts(context: GateContext, channel: Channel, requests: OpenRequests): Promise<void> {
  const failed = new Set<string>();
  const attempt = (id: string, work: Promise<void>): Promise<void> =>
    work.catch((error: unknown) => {
      failed.add(id);
      throw error;
    });
  const handled = (): string[] => [...requests.loaded.map(({ request }) => request.id), ...requests.ended.keys()];
  const readAt = context.api.now();
  const showable = new Map(requests.loaded.map((open) => [open, showableFrom(open, readAt)]));
  const forEachOpen = (work: (open: OpenRequest, from: number) => Promise<void>): Promise<void> =>
    runAllThenThrow(showable, async ([open, from]) => {
      if (!requests.ended.has(open.request.id)) await attempt(open.request.id, work(open, from));
    });

  await runSteps(
    () => forEachOpen((open, from) => carryOut(context, requests, open, from)),
    () => forEachOpen((open, from) => show(context, channel, open, from)),
    () => runAllThenThrow(requests.ended.values(), (ended) => attempt(ended.id, tidy(context, channel, ended))),
    () => runAllThenThrow(handled(), async (id) => failed.has(id) || requests.settle(id)),
    () => runAllThenThrow(requests.failures.values(), (error) => Promise.reject(error)),
  );
}

async function carryOut(context: GateContext, requests: OpenRequests, open: OpenRequest, from: number): Promise<void> {
  const { request } = open;
  const { view, decision } = request;
  if (!view || !decision) return;
  if (mayPass(request.state) && (await wasFrozenSince(context, request, open.question))) return;
  const started = context.api.now();
  const gate = gateOf(context, request);
  const decided = { ...request, view, decision };
  const outcome = await gate.carryOut(context, decided);
  if (outcome === "shown") await recordShown(context, open, Math.max(from, started));
  else if (outcome) return requests.end(request, outcome);
  if (mayPass(request.state)) await saveGoAhead(context, open, await gate.goAhead?.(context, decided));
}

async function show(context: GateContext, channel: Channel, open: OpenRequest, from: number): Promise<void> {
  const { view } = open.request;
  if (!view || view.quiet) return;
  await waitUntilShowable(context, from);
  const started = context.api.now();
  if (await channel.show(open.request, view)) await recordShown(context, open, Math.max(from, started));
}

function tidy(context: GateContext, channel: Channel, request: Request): Promise<void> {
  const gate = gateOf(context, request);
  const { view } = request;
  return runSteps(
    async () => gate.tidy?.(context, gate.requests.check(request)),
    async () => view && !view.quiet && channel.show(request, view),
  );
}
