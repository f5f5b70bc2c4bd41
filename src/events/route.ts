import type { Context } from "probot";
import type { Config } from "../service/config.ts";
import type { Repo } from "../store/repos.ts";
import type { Session } from "../store/store.ts";

type EventName =
  | "check_run"
  | "check_suite"
  | "deployment"
  | "deployment_protection_rule"
  | "deployment_status"
  | "installation"
  | "installation_repositories"
  | "issue_comment"
  | "issues"
  | "member"
  | "membership"
  | "merge_group"
  | "organization"
  | "pull_request"
  | "pull_request_review"
  | "push"
  | "repository"
  | "repository_ruleset"
  | "team"
  | "workflow_run";

export type Payload<Name extends EventName> = Context<Name>["payload"];

/** A delivery while it is being stored. A route may use only this session, and must not call GitHub. */
export interface Arrival extends Session {
  config: Config;
  deliveryId: string;
  installationId: number;
}

export interface RepoArrival extends Arrival {
  repo: Repo;
}

/** Which event dirties which subject. */
export type Routes<A extends Arrival = RepoArrival> = {
  [Name in EventName]?: (payload: Payload<Name>, arrival: A) => Promise<void>;
};
