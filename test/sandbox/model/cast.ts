import { found } from "./errors.ts";
import type { Hub } from "./hub.ts";
import type { Account, Caller, Org, Role } from "./types.ts";

export const ORG = "acme";

/** Who has which role in each repo that the sandbox makes. */
export const COLLABORATORS: Record<string, Role> = {
  admin: "admin",
  maintainer: "maintain",
  writer: "write",
  writer2: "write",
  reader: "read",
};

const BOT_PERMISSIONS = {
  actions: "read",
  checks: "write",
  contents: "write",
  deployments: "write",
  issues: "write",
  metadata: "read",
  pull_requests: "write",
  statuses: "write",
  workflows: "write",
};

/** Public apps, with the ids that their bots have on github.com. */
const KNOWN_BOTS = { claude: 209825114, dependabot: 49699333, renovate: 29139614 };

export function addOrg(hub: Hub, login: string): Org {
  const org: Org = hub.addAccount({ login, type: "Organization", members: new Map(), teams: [] });
  org.members.set(owner(hub).account, "admin");
  return org;
}

/** Another app, with write access to every repo of the org. */
export function addBot(hub: Hub, slug: string): Caller {
  const app = hub.apps.find((one) => one.slug === slug) ?? hub.addApp(slug, BOT_PERMISSIONS);
  const account = found(hub.org(ORG));
  const installation = { id: hub.nextId(), app, account, repos: "all" as const, createdAt: hub.timestamp() };
  hub.installations.push(installation);
  return { account: app.bot, app, installation };
}

/** The org's owner, who does what the controls ask for. */
export function owner(hub: Hub): Caller {
  return { account: found(hub.account("admin")) };
}

/** Makes the org and its people, and gives their tokens. */
export function addCast(hub: Hub): Record<string, string> {
  const people = [...Object.keys(COLLABORATORS), "stranger"].map(
    (login): Account => hub.addAccount({ login, type: "User" }),
  );
  const person = (login: string): Account => found(hub.account(login));
  const org = addOrg(hub, ORG);
  for (const login of Object.keys(COLLABORATORS)) if (login !== "admin") org.members.set(person(login), "member");
  const members = new Map([person("admin"), person("maintainer")].map((account) => [account, "active" as const]));
  org.teams.push({ id: hub.nextId(), org, name: "platform", slug: "platform", members, repos: new Map() });
  for (const [slug, id] of Object.entries(KNOWN_BOTS)) hub.addApp(slug, BOT_PERMISSIONS, [], id);
  const agent = addBot(hub, "claude");
  return {
    ...Object.fromEntries(people.map((account) => [account.login, hub.issueToken({ account })])),
    "agent-bot": hub.issueToken(agent),
    "writer-via-agent": hub.issueToken({ account: person("writer"), app: agent.app }),
  };
}
