import { createHash } from "node:crypto";
import { z } from "zod";

export interface OAuthApp {
  webUrl: string;
  clientId: string;
  clientSecret: string;
  redirectUri: string;
}

const EXCHANGE_TIMEOUT_MS = 15_000;

// GitHub reports a bad or used code under HTTP 200.
const exchangeReply = z.union([
  z.object({ access_token: z.string().min(1), expires_in: z.coerce.number().optional() }),
  z.object({ error: z.string() }),
]);

export function authorizeUrl(app: OAuthApp, state: string, verifier: string): string {
  const query = new URLSearchParams({
    client_id: app.clientId,
    redirect_uri: app.redirectUri,
    state,
    code_challenge: createHash("sha256").update(verifier).digest("base64url"),
    code_challenge_method: "S256",
  });
  return `${app.webUrl}/login/oauth/authorize?${query}`;
}

/** The person's token, or GitHub's name for why it gives none. */
export async function exchangeCode(
  app: OAuthApp,
  code: string,
  verifier: string,
): Promise<{ token: string; lastsMs: number } | { error: string }> {
  const response = await fetch(`${app.webUrl}/login/oauth/access_token`, {
    method: "POST",
    headers: { accept: "application/json" },
    body: new URLSearchParams({
      client_id: app.clientId,
      client_secret: app.clientSecret,
      redirect_uri: app.redirectUri,
      code,
      code_verifier: verifier,
    }),
    redirect: "error",
    signal: AbortSignal.timeout(EXCHANGE_TIMEOUT_MS),
  });
  if (!response.ok) throw Object.assign(new Error("The code could not be exchanged"), { status: response.status });
  const reply = exchangeReply.parse(await response.json());
  if ("error" in reply) return reply;
  return { token: reply.access_token, lastsMs: (reply.expires_in ?? Number.POSITIVE_INFINITY) * 1000 };
}
