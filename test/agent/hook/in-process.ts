import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { afterAll, vi } from "vitest";
import type { workspace } from "../../cli/workspace.ts";

/** Gives this test file the environment of a made-up machine. */
export function useMachine(space: ReturnType<typeof workspace>, env: Record<string, string> = {}): void {
  const { PATH, TMPDIR } = process.env;
  for (const name of Object.keys(process.env)) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries({ PATH, TMPDIR, HOME: space.path("~/"), ...env })) vi.stubEnv(name, value);
}

type Reply = object | [status: number, body: object];

/** A stand-in for the Kotharo API on loopback. `replies` is keyed by the last part of a route's path. */
export async function stubApi() {
  const api = {
    env: { KOTHARO_URL: "", KOTHARO_KEY: "kth_test" },
    calls: [] as { route: string; path: string; body: unknown }[],
    replies: {} as Record<string, Reply>,
    sent: (route: string) => api.calls.filter((call) => call.route === route).map(({ body }) => body),
  };
  const server = createServer(async (request, response) => {
    const path = request.url ?? "";
    const route = path.split("/").at(-1) ?? "";
    api.calls.push({ route, path, body: request.method === "POST" ? await json(request) : undefined });
    const reply = api.replies[route] ?? [404, { message: "No such route." }];
    const [status, body] = Array.isArray(reply) ? reply : [200, reply];
    response.writeHead(status).end(JSON.stringify(body));
  });
  afterAll(() => void server.close());
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  api.env.KOTHARO_URL = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return api;
}
