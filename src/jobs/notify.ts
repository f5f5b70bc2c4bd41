import type { Config } from "../service/config.ts";
import type { Repo } from "../store/repos.ts";
import type { Session } from "../store/store.ts";
import { type Inputs, ofInstallation, send } from "./subjects.ts";

/** Queues one chat notice for each key. `text` is Markdown. */
export async function notify(
  { config, repo }: { config: Config; repo: Repo },
  session: Session,
  key: string,
  notice: Omit<Inputs["notices"], "kind">,
): Promise<void> {
  if (!config.notifyUrl) return;
  await send(session, ofInstallation("notices", repo.installationId), key, { kind: "notice", ...notice });
}
