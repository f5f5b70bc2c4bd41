import { type Client, type ClientOptions, createClient } from "../github/client.ts";

/** GitHub as the app, for a command. No queue retries a command, so it sleeps through rate limits of up to a minute. */
export function createCommandClient(config: ClientOptions): Promise<Client> {
  return createClient({ ...config, logLevel: "error", longestSleepMs: 65_000 });
}
