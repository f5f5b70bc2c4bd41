import { BlockList, isIPv6 } from "node:net";
import type { MiddlewareHandler } from "hono";
import { refuse, type Visit, type WebEnv } from "./context.ts";

const WINDOW_MS = 60_000;
const MOST_CALLERS = 50_000;

/** Counts in this process, so that a flood costs no write to the database. */
export function perMinute(limit: number, callerOf: (c: Visit) => string | number): MiddlewareHandler<WebEnv> {
  let counts = new Map<string | number, number>();
  let endsAt = 0;
  return async (c, next) => {
    const now = Date.now();
    if (now >= endsAt || counts.size >= MOST_CALLERS) [counts, endsAt] = [new Map(), now + WINDOW_MS];
    const caller = callerOf(c);
    const count = (counts.get(caller) ?? 0) + 1;
    counts.set(caller, count);
    if (count > limit) {
      c.header("retry-after", String(Math.ceil((endsAt - now) / 1000)));
      refuse(429, "That was too many tries. Wait a minute, then try again.");
    }
    await next();
  };
}

export function byPerson(c: Visit): number {
  return c.var.visitor.person.id;
}

const PRIVATE = new BlockList();
for (const range of ["10.0.0.0/8", "127.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "::1/128", "fc00::/7"]) {
  const [network = "", bits] = range.split("/");
  PRIVATE.addSubnet(network, Number(bits), family(network));
}

/** A peer on a private network is taken for a proxy, which puts the caller last in `X-Forwarded-For`. */
export function byAddress(c: Visit): string {
  const peer = c.env?.incoming?.socket.remoteAddress ?? "";
  const forwarded = c.req.header("x-forwarded-for")?.split(",").at(-1)?.trim().slice(0, 64);
  return forwarded && PRIVATE.check(peer, family(peer)) ? forwarded : peer;
}

function family(address: string): "ipv4" | "ipv6" {
  return isIPv6(address) ? "ipv6" : "ipv4";
}
