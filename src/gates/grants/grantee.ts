import { atLeast, type Person } from "../../core/approval/person.ts";
import { BadClause } from "../../core/clauses.ts";
import { code } from "../../core/text.ts";
import type { RepoContext } from "../../engine/context.ts";
import { readAccess } from "../../github/access.ts";
import { readApp } from "../../github/apps.ts";
import { findBypassActor } from "../../github/rulesets.ts";
import type { Grantee } from "../shared/grants/terms.ts";
import type { TypedGrant } from "./parse.ts";

/** Any writer's workflow can act as this app, and no ruleset takes it as a bypass actor. */
export const GITHUB_ACTIONS = "github-actions";

/**
 * Looks up who was typed after `to`. A bare name is a person if someone with write access has it, and otherwise an
 * app. Throws `BadClause` if there is no such grantee.
 */
export async function findGrantee(context: RepoContext, { to, kind }: TypedGrant, asker: Person): Promise<Grantee> {
  const { api, repo } = context;
  if (to === undefined) return { type: "anyone" };
  if (to.includes("/")) {
    const id = to.startsWith(`${repo.owner.toLowerCase()}/`) ? (await findBypassActor(api, to))?.actor_id : undefined;
    if (!id)
      throw new BadClause(`${code(repo.owner)} has no team ${code(to)}. Write its slug, as in its address on GitHub`);
    return { type: "team", name: to, id };
  }

  const [name = "", appId] = (to === "me" ? `${asker.login}${asker.bot ? "[bot]" : ""}`.toLowerCase() : to).split(":");
  const slug = name.replace(/(\[bot\])+$/, "");
  const access = slug === name && !appId ? await readAccess(api, repo, name) : undefined;
  if (access && atLeast(access.role, "write"))
    return { type: "person", name: access.person.login, id: access.person.id };

  if (slug === (await context.github.identity()).slug) throw new BadClause("Kotharo itself takes no grant");
  const app = await readApp(api, slug);
  if (!app) {
    throw new BadClause(
      `nobody with write access here is called ${code(slug)}, and GitHub has no such app. An app's slug is its bot's name without \`[bot]\``,
    );
  }
  const grantee = { type: "app", name: slug, id: app.botId } as const;
  if (slug === GITHUB_ACTIONS) return grantee;
  if (app.id !== undefined) return { ...grantee, appId: app.id };
  if (appId) return { ...grantee, appId: Number(appId), isUnconfirmed: true };
  if (kind === "merge") return grantee;
  throw new BadClause(
    `${code(slug)} is a private app, so GitHub does not tell Kotharo its App ID. Copy that from the app's settings page, and write ${code(`to ${slug}:<App ID>`)}`,
  );
}
