import { HOUR_MS } from "../../core/time.ts";
import type { EventHandlers, RepoArrival } from "../../engine/events/handlers.ts";
import { REPO } from "../../engine/inputs.ts";
import { enqueue, ofRepo, sendInput, subjectKey } from "../../engine/subjects.ts";
import { personOf } from "../../github/actors.ts";
import { hasInput } from "../../store/inputs.ts";
import type { RulesetInput } from "./journal.ts";
import { isOwnRuleset } from "./rulesets.ts";
import { protectionState } from "./state.ts";

/** No webhook says that another app was installed, or issues were switched on, so recheck at their first use. */
export const protectionEvents: EventHandlers = {
  async push({ sender }, arrival) {
    if (sender?.type !== "Bot") return;
    const slug = sender.login.toLowerCase().replace(/\[bot\]$/, "");
    const checked = await protectionState(arrival.repo.id).get(arrival.db);
    if (checked?.notExempt?.includes(slug)) await recheckHourly(arrival, slug);
  },
  async repository_ruleset(payload, arrival) {
    const { id, name } = payload.repository_ruleset;
    const formerName = payload.action === "edited" ? payload.changes?.name?.from : undefined;
    const ownName = [formerName ?? name, name].find(isOwnRuleset);
    if (!ownName) return;
    const by = personOf(payload.sender);
    const input: RulesetInput = { kind: "ruleset", id, name: ownName, action: payload.action, by };
    // In a roll-out the app hears of thousands of rulesets that it has just made itself.
    const priority = by.bot && input.action === "created" ? "background" : "live";
    await sendInput(arrival, ofRepo(REPO, arrival.repo), arrival.deliveryId, input, priority);
  },

  pull_request: recheckIfUnheld,
  issues: recheckIfUnheld,
};

async function recheckIfUnheld({ action }: { action: string }, arrival: RepoArrival): Promise<void> {
  if (action !== "opened" && action !== "reopened") return;
  const checked = await protectionState(arrival.repo.id).get(arrival.db);
  if (checked?.placeToAsk === "nowhere") await enqueue(arrival, [ofRepo(REPO, arrival.repo)]);
}

/** Queues a recheck at most once an hour, so that an app that cannot be exempted does not cause one with each push. */
async function recheckHourly(arrival: RepoArrival, slug: string): Promise<void> {
  const [subject, key] = [ofRepo(REPO, arrival.repo), `exempt:${slug}:${Math.floor(Date.now() / HOUR_MS)}`];
  if (!(await hasInput(arrival.db, subjectKey(subject), key)))
    await sendInput(arrival, subject, key, { kind: "recheck" });
}
