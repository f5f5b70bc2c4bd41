import { Hono } from "hono";
import { digestOf } from "../core/digest.ts";
import { DAY_MS } from "../core/time.ts";
import { authorizeUrl, exchangeCode, type OAuthApp } from "../github/oauth.ts";
import { UserApi } from "../github/user.ts";
import { renameOwner } from "../store/owners.ts";
import { localPath, refuse, type Site, type Visit, type WebEnv } from "./context.ts";
import { byAddress, perMinute } from "./rate-limit.ts";
import {
  type Cookie,
  cookie,
  endSession,
  findVisitor,
  keepNewestCookies,
  randomSecret,
  signedIn,
  startSession,
} from "./session.ts";

const SIGN_INS_A_MINUTE = 60;
const ATTEMPT_PREFIX = "kotharo-sign-in-";
const EARLIER_ATTEMPTS_KEPT = 7;

/**
 * Holds the PKCE verifier and the page to return to, so that only the browser that began a sign-in can end it, on any
 * replica. It is named after the state, so that each tab has its own.
 */
function attemptCookie(state: string): Cookie {
  return cookie(ATTEMPT_PREFIX + digestOf(state).slice(0, 32));
}

export function signInRoutes(): Site {
  return new Hono<WebEnv>()
    .get("/login", perMinute(SIGN_INS_A_MINUTE, byAddress), begin)
    .get("/login/callback", perMinute(SIGN_INS_A_MINUTE, byAddress), finish)
    .post("/logout", signedIn, async (c) => {
      await endSession(c);
      return c.redirect("/", 303);
    });
}

function begin(c: Visit): Response {
  const app = oauthApp(c);
  const [state, verifier] = [randomSecret(), randomSecret()];
  const attempt = new URLSearchParams({ verifier, next: localPath(c.req.query("next")) ?? "/" });
  keepNewestCookies(c, ATTEMPT_PREFIX, EARLIER_ATTEMPTS_KEPT);
  attemptCookie(state).set(c, attempt.toString(), DAY_MS);
  return c.redirect(authorizeUrl(app, state, verifier));
}

async function finish(c: Visit): Promise<Response> {
  const { config, store, log } = c.var.services;
  const kept = attemptCookie(c.req.query("state") ?? "");
  const attempt = new URLSearchParams(kept.get(c));
  const next = localPath(attempt.get("next")) ?? "/";
  c.set("afterSignIn", next);
  const verifier =
    attempt.get("verifier") ??
    refuse(401, `This sign-in is over, or did not start in this browser at ${config.publicUrl}. Start it again.`);

  const code = c.req.query("code") ?? refuse(401, "The sign-in was cancelled on GitHub.");
  const grant = await exchangeCode(oauthApp(c), code, verifier);
  if ("error" in grant) {
    log.warn({ reason: grant.error }, "GitHub refused a sign-in.");
    refuse(401, `GitHub refused the sign-in (${grant.error}). Start it again; if it stays so, tell the operator.`);
  }
  const person = await new UserApi(config.apiUrl, grant.token).person();
  if (person.bot) refuse(403, "Only a person can sign in.");
  await renameOwner(store.db, "passkeys", person);
  await renameOwner(store.db, "agent_keys", person);
  // Cleared only on success, so that after a failure the person can go back to GitHub's page and try again.
  kept.clear(c);
  // If another tab has signed them in meanwhile, a new session would make that tab's forms invalid.
  const current = (await findVisitor(c))?.person;
  if (current?.id !== person.id || current.login !== person.login)
    await startSession(c, person, grant.token, grant.lastsMs);
  return c.redirect(next);
}

function oauthApp(c: Visit): OAuthApp {
  const { oauth, webUrl, publicUrl } = c.var.services.config;
  if (!oauth) refuse(503, "Sign-in is not set up. The operator has to set GITHUB_CLIENT_ID and GITHUB_CLIENT_SECRET.");
  return { ...oauth, webUrl, redirectUri: `${publicUrl}/login/callback` };
}
