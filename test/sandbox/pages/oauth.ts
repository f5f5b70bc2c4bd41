import { createHash, randomBytes } from "node:crypto";
import type { Context, Hono } from "hono";
import { html } from "hono/html";
import type { Hub } from "../model/hub.ts";
import type { Account } from "../model/types.ts";
import { page } from "./page.ts";

const CODE_MS = 10 * 60_000;
const TOKEN_S = 8 * 3600;

interface Grant {
  account: Account;
  challenge: string | undefined;
  expiresAt: number;
}

/**
 * The web flow that gives the app a person's token. In place of GitHub's password, a visitor picks an account.
 * As on GitHub, an API token is no browser session: these pages never read one.
 */
export function oauthRoutes(site: Hono, hub: Hub, callbackUrl: () => string): void {
  const grants = new Map<string, Grant>();
  const people = (): Account[] => hub.accounts.filter(({ type }) => type === "User");

  site.on(["GET", "POST"], "/login/oauth/authorize", async (c) => {
    const { client_id, redirect_uri = callbackUrl(), state, code_challenge, code_challenge_method } = c.req.query();
    if (client_id !== hub.credentials.clientId) return c.text("Not Found", 404);
    if (redirect_uri !== callbackUrl()) return c.text("The redirect_uri is not associated with this application.", 400);
    if (code_challenge && code_challenge_method !== "S256") return c.text("code_challenge_method must be S256.", 400);
    if (c.req.method === "GET") return c.html(picker(hub, people()));

    const { login } = await c.req.parseBody();
    const account = people().find((one) => one.login === login);
    const back = new URL(redirect_uri);
    if (account) {
      const code = randomBytes(10).toString("hex");
      grants.set(code, { account, challenge: code_challenge, expiresAt: hub.now() + CODE_MS });
      back.searchParams.set("code", code);
    } else back.searchParams.set("error", "access_denied");
    if (state) back.searchParams.set("state", state);
    return c.redirect(back.href);
  });

  site.post("/login/oauth/access_token", async (c) => {
    const body = c.req.header("content-type")?.includes("json") ? await c.req.json() : await c.req.parseBody();
    const { client_id, client_secret, code, code_verifier = "", redirect_uri } = { ...c.req.query(), ...body };
    if (client_id !== hub.credentials.clientId || client_secret !== hub.credentials.clientSecret) {
      return reply(c, { error: "incorrect_client_credentials" });
    }
    if (redirect_uri && redirect_uri !== callbackUrl()) return reply(c, { error: "redirect_uri_mismatch" });
    const grant = grants.get(code);
    grants.delete(code);
    const proven =
      !grant?.challenge || grant.challenge === createHash("sha256").update(code_verifier).digest("base64url");
    if (!grant || grant.expiresAt <= hub.now() || !proven) return reply(c, { error: "bad_verification_code" });
    const token = hub.issueToken({ account: grant.account, app: hub.app, expiresAt: Date.now() + TOKEN_S * 1000 });
    return reply(c, { access_token: token, expires_in: TOKEN_S, scope: "", token_type: "bearer" });
  });
}

/** Errors come under HTTP 200 too, and as a form unless JSON is asked for. */
function reply(c: Context, fields: Record<string, string | number>): Response {
  if (c.req.header("accept")?.includes("json")) return c.json(fields);
  const form = new URLSearchParams(Object.entries(fields).map(([name, value]) => [name, String(value)]));
  return c.body(form.toString(), 200, { "content-type": "application/x-www-form-urlencoded" });
}

function picker(hub: Hub, people: Account[]) {
  return page(
    "Sign in",
    html`<form method="post">
      <h1>GitHub sandbox</h1>
      <p>Who do you want to be in ${hub.app.name}?</p>
      ${people.map(({ login }) => html`<button name="login" value="${login}">${login}</button>`)}
      <p><button>Cancel</button></p>
    </form>`,
  );
}
