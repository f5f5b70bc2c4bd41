import { verify } from "node:crypto";
import type { Hub } from "../model/hub.ts";
import type { Caller } from "../model/types.ts";

const LONGEST_JWT_S = 600;

/** Undefined for a missing, unknown or expired credential. */
export function authenticate(hub: Hub, header = ""): Caller | undefined {
  const [scheme = "", value = ""] = header.split(" ");
  const tokens = /^basic$/i.test(scheme) ? Buffer.from(value, "base64").toString().split(":") : [value];
  const caller = tokens.map((token) => hub.tokens.get(token)).find(Boolean);
  if (caller) return (caller.expiresAt ?? Infinity) > Date.now() ? caller : undefined;
  return /^bearer$/i.test(scheme) && isAppJwt(hub, value)
    ? { account: hub.app.bot, app: hub.app, jwt: true }
    : undefined;
}

function isAppJwt({ app, credentials }: Hub, token: string): boolean {
  const [head, claims = "", signature = ""] = token.split(".");
  const signed = Buffer.from(`${head}.${claims}`);
  if (!verify("sha256", signed, credentials.publicKey, Buffer.from(signature, "base64url"))) return false;
  const { iss, iat, exp } = JSON.parse(Buffer.from(claims, "base64url").toString());
  const now = Date.now() / 1000;
  return (
    [String(app.id), credentials.clientId].includes(String(iss)) &&
    iat <= now &&
    now < exp &&
    exp <= now + LONGEST_JWT_S
  );
}
