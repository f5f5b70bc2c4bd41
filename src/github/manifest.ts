import { Octokit } from "@octokit/rest";
import { NO_LOG } from "./errors.ts";

export interface RegisteredApp {
  id: number;
  /** Its public page. */
  url: string;
  privateKey: string;
  webhookSecret: string;
  clientId: string;
  clientSecret: string;
}

/** Trades the code that GitHub sends the browser back with for the new app's credentials. It works once. */
export async function completeRegistration(apiUrl: string, code: string): Promise<RegisteredApp> {
  const rest = new Octokit({ baseUrl: apiUrl, log: NO_LOG });
  const { data } = await rest.apps.createFromManifest({ code, request: { signal: AbortSignal.timeout(30_000) } });
  if (!data.pem || !data.webhook_secret) throw new Error("GitHub gave no private key or no webhook secret.");
  return {
    id: data.id,
    url: data.html_url,
    privateKey: data.pem,
    webhookSecret: data.webhook_secret,
    clientId: data.client_id,
    clientSecret: data.client_secret,
  };
}
