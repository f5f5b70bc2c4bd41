import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { runKotharo } from "../cli/run-kotharo.ts";
import { workspace } from "../cli/workspace.ts";
import type { Json } from "../scenarios/harness/http.ts";

export const KEY = "kth_0123456789abcdefghij";

export interface Call {
  /** Such as `GET /requests/r1`. */
  route: string;
  key?: string;
  body?: Json;
}
type Reply = { status?: number; headers?: Record<string, string>; body?: unknown } | "hang up";

/** Stands in for the Kotharo API. Each route gives its replies in turn, and then repeats the last. */
export async function stubServer(routes: Record<string, Reply[]> = {}) {
  const calls: Call[] = [];
  const read = async (request: IncomingMessage): Promise<Call> => ({
    route: `${request.method} ${request.url?.replace(/^\/api\/v1|\?.*/g, "")}`,
    key: request.headers.authorization?.replace("Bearer ", ""),
    body: JSON.parse((await text(request)) || "null") ?? undefined,
  });
  const server = createServer(async (request, response) => {
    const call = await read(request);
    calls.push(call);
    const replies = routes[call.route] ?? [{ status: 404 }];
    const reply = replies.length > 1 ? (replies.shift() as Reply) : replies[0];
    if (reply === "hang up") request.socket.destroy();
    else response.writeHead(reply.status ?? 200, reply.headers).end(JSON.stringify(reply.body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, calls, routes };
}

/** The reply that shows request r1. */
export function request(state: string, reason: string | null = null) {
  return { body: { id: "r1", state, url: "https://kotharo.example/requests/r1", reason, title: "Do the thing" } };
}

/** A clone of acme/shop on a machine that has a key for a stub server. */
export async function machine(routes: Record<string, Reply[]>, files: Record<string, string> = {}) {
  const server = await stubServer(routes);
  const clone = workspace(files);
  clone.git("remote", "add", "origin", "git@github.invalid:acme/shop.git");
  clone.write({ "~/.config/kotharo/credentials.json": JSON.stringify({ url: server.url, key: KEY }) });
  const kotharo = (...args: string[]) => runKotharo(args, { cwd: clone.path("."), env: clone.env });
  return { ...clone, server, kotharo };
}
