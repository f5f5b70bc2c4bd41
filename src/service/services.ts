import type { Logger } from "probot";
import type { GitHub } from "../github/api.ts";
import type { Store } from "../store/store.ts";
import type { Config } from "./config.ts";

/** What the webhook route, the jobs and the web pages share. */
export interface Services {
  config: Config;
  store: Store;
  github: GitHub;
  log: Logger;
}
