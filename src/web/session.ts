import { createCipheriv, createDecipheriv, createHmac, randomBytes } from "node:crypto";
import type { MiddlewareHandler } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { timingSafeEqual } from "hono/utils/buffer";
import type { CookieOptions } from "hono/utils/cookie";
import type { Person } from "../core/approval/person.ts";
import { UserApi } from "../github/user.ts";
import { addSession, findSession, removeSession } from "../store/sessions.ts";
import { formOf, refuse, type Visit, type Visitor, type WebEnv } from "./context.ts";
import { POLL_HEADER } from "./live.ts";

const LONGEST_SESSION_MS = 8 * 3600_000;

export interface Cookie {
  get(c: Visit): string | undefined;
  set(c: Visit, value: string, lastsMs: number): void;
  clear(c: Visit): void;
}

/** Over HTTPS the `__Host-` prefix stops a sibling domain from setting this cookie. */
export function cookie(name: string): Cookie {
  const options = (c: Visit): CookieOptions => ({
    path: "/",
    httpOnly: true,
    sameSite: "Lax",
    ...(c.var.services.config.publicUrl.startsWith("https:") && { secure: true, prefix: "host" }),
  });
  return {
    get: (c) => getCookie(c, name, options(c).prefix),
    set: (c, value, lastsMs) => setCookie(c, name, value, { ...options(c), maxAge: Math.floor(lastsMs / 1000) }),
    clear: (c) => void deleteCookie(c, name, options(c)),
  };
}

const sessionCookie = cookie("kotharo-session");

/** Clears all but the newest few of the cookies whose names start like this. Browsers list the oldest first. */
export function keepNewestCookies(c: Visit, prefix: string, kept: number): void {
  const names = Object.keys(getCookie(c)).map((name) => name.replace(/^__Host-/, ""));
  for (const name of names.filter((one) => one.startsWith(prefix)).slice(0, -kept)) cookie(name).clear(c);
}

export function randomSecret(): string {
  return randomBytes(32).toString("base64url");
}

export async function startSession(c: Visit, person: Person, token: string, tokenLastsMs: number): Promise<void> {
  await endSession(c);
  const secret = randomSecret();
  const lastsMs = Math.min(tokenLastsMs, LONGEST_SESSION_MS);
  await addSession(c.var.services.store.db, {
    id: derive(secret, "id").toString("hex"),
    user_id: person.id,
    login: person.login,
    token: seal(token, derive(secret, "token")),
    expires_at: Date.now() + lastsMs,
  });
  sessionCookie.set(c, secret, lastsMs);
}

export async function endSession(c: Visit): Promise<void> {
  const secret = sessionCookie.get(c);
  if (!secret) return;
  await removeSession(c.var.services.store.db, derive(secret, "id").toString("hex"));
  sessionCookie.clear(c);
}

/** Only the cookie counts. No header or parameter opens a session, so an API token never does. */
export async function findVisitor(c: Visit): Promise<Visitor | undefined> {
  const { store, config } = c.var.services;
  const secret = sessionCookie.get(c);
  const session = secret && (await findSession(store.db, derive(secret, "id").toString("hex")));
  if (!session) return undefined;
  return {
    person: { id: session.user_id, login: session.login, bot: false },
    sessionId: session.id,
    csrf: derive(secret, "csrf").toString("base64url"),
    github: new UserApi(config.apiUrl, unseal(session.token, derive(secret, "token"))),
  };
}

export function toSignIn(c: Visit): Response {
  if (c.req.method === "POST") refuse(401, "You are signed out, so nothing was done. Sign in, then try again.");
  // A poll cannot follow a redirect to GitHub, and each sign-in that it began would evict another tab's cookie.
  if (c.req.header(POLL_HEADER)) return c.body(null, 401);
  const { pathname, search } = new URL(c.req.url);
  return c.redirect(`/login?${new URLSearchParams({ next: pathname + search })}`);
}

/** Lets through only someone who is signed in, and of their posts only those made by this site's own forms. */
export const signedIn: MiddlewareHandler<WebEnv> = async (c, next) => {
  const visitor = c.var.visitor ?? (await findVisitor(c));
  if (!visitor) return toSignIn(c);
  c.set("visitor", visitor);
  if (c.req.method === "POST") {
    const origin = c.req.header("origin");
    const foreign = origin !== undefined && origin !== new URL(c.var.services.config.publicUrl).origin;
    if (foreign || !(await timingSafeEqual(visitor.csrf, (await formOf(c)).get("csrf") ?? ""))) {
      refuse(403, "That form did not come from this sign-in, so nothing was done. Reload the page, then try again.");
    }
  }
  return next();
};

/** The database holds nothing from which the cookie, or another of its keys, can be worked out. */
function derive(secret: string, use: "id" | "token" | "csrf"): Buffer {
  return createHmac("sha256", secret).update(use).digest();
}

function seal(text: string, key: Buffer): string {
  const iv = randomBytes(12);
  const cipher = createCipheriv("aes-256-gcm", key, iv);
  const sealed = Buffer.concat([cipher.update(text), cipher.final()]);
  return Buffer.concat([iv, cipher.getAuthTag(), sealed]).toString("base64url");
}

function unseal(text: string, key: Buffer): string {
  const bytes = Buffer.from(text, "base64url");
  const decipher = createDecipheriv("aes-256-gcm", key, bytes.subarray(0, 12)).setAuthTag(bytes.subarray(12, 28));
  return Buffer.concat([decipher.update(bytes.subarray(28)), decipher.final()]).toString();
}
