import type { Services } from "../engine/services.ts";
import { type Client, createClient } from "../github/client.ts";
import { describeError } from "../github/errors.ts";
import { type Credentials, readCredentials } from "./credentials.ts";
import type { Environment } from "./environment.ts";
import { FEATURES } from "./features.ts";
import { openOrExplain } from "./storage.ts";
import { readVariables, type Variables } from "./variables.ts";

export interface ServerServices extends Services {
  config: Variables & Credentials;
  github: Client;
}

/** Starts no work and makes no call to GitHub. */
export async function openServices(env: Environment): Promise<ServerServices> {
  const config = { ...readVariables(env), ...readCredentials(env) };
  const github = await createClient(config);
  const { log } = github.probot;
  const store = await openOrExplain(config.database, (error) => log.error(`Database: ${describeError(error)}`));
  return { config, github, log, store, features: FEATURES };
}
