import type { Generated } from "kysely";
import type { WebTables } from "./web-tables.ts";

// One schema serves SQLite and PostgreSQL. Times are milliseconds since 1970, flags are 0 or 1, and JSON is text.
type Flag = 0 | 1;
type Json = string;

export interface Tables extends WebTables {
  deliveries: { id: string; event: string; received_at: number };

  /** What only a webhook can tell a job, such as the text of a comment since deleted. Unique by subject and key. */
  inputs: {
    id: Generated<number>;
    subject: string;
    key: string;
    data: Json;
    delivery_id: string | null;
    handled: Flag;
    received_at: number;
  };

  installations: { id: number; account: string; all_repos: Flag; suspended: Flag };

  repos: {
    id: number;
    node_id: string;
    installation_id: number;
    owner: string;
    name: string;
    default_branch: string;
    /** False once archived or dropped from the installation. */
    active: Flag;
    level: string | null;
    level_origin: string | null;
    enforcement: string | null;
    enforcement_reason: string | null;
  };

  /** Small facts that a job keeps between runs. The primary key is scope and key. */
  memory: { scope: string; key: string; value: Json };

  /** Unique by repo, gate and key. */
  requests: {
    id: string;
    repo_id: number;
    thread: number;
    gate: string;
    key: string;
    state: string;
    content: string;
    /** The commit that the request is about, if any. */
    sha: string | null;
    facts: Json;
    /** What the card last showed, which the web pages show too. */
    view: Json | null;
    created_at: number;
    /** When `state` or `content` last changed. */
    changed_at: number;
  };

  /** Each content that a request has had. The primary key is request and content. */
  revisions: { request_id: string; content: string; handle: string; shown_at: number | null; data: Json };

  /** Unique by request and source. */
  answers: {
    id: Generated<number>;
    request_id: string;
    source: string;
    data: Json;
    withdrawn: string | null;
  };

  /** Append-only. `key`, where set, is unique, so that a job that runs twice records once. */
  ledger: {
    id: Generated<number>;
    key: string | null;
    at: number;
    repo_id: number | null;
    repo: string | null;
    thread: number | null;
    request_id: string | null;
    event: string;
    action: string | null;
    actor: string | null;
    actor_id: number | null;
    sha: string | null;
    policy: string | null;
    detail: string;
  };
}
