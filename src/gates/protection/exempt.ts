import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { Repo } from "../../core/repo.ts";
import { DAY_MS } from "../../core/time.ts";
import type { RepoJob } from "../../engine/context.ts";
import type { SharedInput } from "../../engine/inputs.ts";
import { BypassActor, findBypassActor } from "../../github/rulesets.ts";
import { checkpoints } from "../../store/checkpoints.ts";
import type { Db } from "../../store/store.ts";
import { exemptNames } from "../shared/exemptions.ts";

/** A name in `KOTHARO_EXEMPT`. It has no actor if GitHub does not show it, or will not put it on a bypass list. */
export const Exemption = z.object({ name: z.string(), actor: BypassActor.optional() });
export type Exemption = z.infer<typeof Exemption>;

const lookedUp = checkpoints(
  "installation",
  "exemptions",
  z.object({ at: z.number(), exemptions: z.array(Exemption) }),
);

/** The exemptions as they were last looked up, unless that was for other names or before `since`. */
export async function storedExemptions(
  db: Db,
  repo: Repo,
  names: string[],
  since = 0,
): Promise<Exemption[] | undefined> {
  const stored = await lookedUp(repo.installationId).get(db);
  const isCurrent = stored && stored.at > since && stored.exemptions.map(({ name }) => name).join() === names.join();
  return isCurrent ? stored.exemptions : undefined;
}

/** Looks the names up once a day for each installation, and at each recheck. */
export async function refreshExemptions({ api, config, inputs, repo, store }: RepoJob<SharedInput>): Promise<void> {
  const names = exemptNames(config, repo.owner);
  const isRecheck = inputs.some(({ data }) => data.kind === "recheck");
  if (!isRecheck && (await storedExemptions(store.db, repo, names, api.now() - DAY_MS))) return;
  const exemptions = await Promise.all(names.map(async (name) => ({ name, actor: await findBypassActor(api, name) })));
  await lookedUp(repo.installationId).set(store.db, { at: api.now(), exemptions });
}

/** Drops the actors that GitHub would not take, until the names are next looked up. */
export async function keepOnlyExempt(db: Db, repo: Repo, taken: BypassActor[]): Promise<void> {
  const stored = await lookedUp(repo.installationId).get(db);
  if (!stored) return;
  const exemptions = stored.exemptions.map(({ name, actor }) =>
    taken.some((other) => isDeepStrictEqual(other, actor)) ? { name, actor } : { name },
  );
  await lookedUp(repo.installationId).set(db, { ...stored, exemptions });
}
