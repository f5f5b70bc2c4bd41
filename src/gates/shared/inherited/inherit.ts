import { type Involved, type Item, isOpen } from "../../../core/approval/request.ts";
import { rulesOf } from "../../../core/approval/rules.ts";
import { groupBy } from "../../../core/lists.ts";
import { fullName } from "../../../core/repo.ts";
import { list } from "../../../core/text.ts";
import type { PolicyContext } from "../../../engine/context.ts";
import type { NewCommits } from "../../../github/new-commits.ts";
import { mergeScope } from "../merge-requests.ts";
import { riskItem, type ThreadRisk } from "../risks/risks.ts";
import { risksOf } from "../risks/table.ts";
import { type Objection, othersHaveObjections, standingObjections } from "./objections.ts";
import { originsOf, type SourcePull } from "./origins.ts";
import { standingWaivers } from "./waivers.ts";

/** The request that brings the commits. A deployment that may run unasked has no id, content or thread yet. */
export interface InheritingRequest {
  gate: string;
  thread?: number;
  id?: string;
  content?: string;
  /** True for a restore of a backup. A denial of a pull request does not forbid putting a branch back. */
  restores?: boolean;
}

export interface Inheritance {
  /** One for each denial, and one for each name among the risk gates. */
  items: Item[];
  /** The people whom `self = false` excludes in the pull requests that the objections come from. */
  involved: Involved[];
}

const UNLISTED_COMMITS: Item = {
  ...riskItem({
    id: "risk:unlisted-commits",
    text: "it has more commits than can be listed, and any may come from a pull request that was denied or held",
  }),
  role: "admin",
};

/**
 * What a request has to ask besides its own action: the risk gates that its gate found (`risks`), and the standing
 * objections of every other pull request whose commits it brings.
 */
export async function inherit(
  context: PolicyContext,
  request: InheritingRequest,
  brought: NewCommits,
  risks: ThreadRisk[],
): Promise<Inheritance> {
  const own = request.gate === "merge" ? request.thread : undefined;
  const gates = new Map(risks.map((risk) => [`${risk.thread} ${risk.id}`, risk]));
  const found: Inheritance = { items: [], involved: [] };
  const waives = new Map<string, Item["waives"]>();

  for (const origin of await originsOf(context, brought.shas, own)) {
    const { merge, commits } = origin;
    const objections = (await standingObjections(context, merge)).filter(
      (one) => !one.denial || heedsDenials(request, origin),
    );
    if (objections.length === 0) continue;
    // Ignore this request's own waivers for its current content, so that those items stay on its card, as approved.
    const waivers = (await standingWaivers(context.store.db, context.repo.id, merge.thread)).filter(
      ({ requestId, content }) => requestId !== request.id || content !== request.content,
    );
    for (const objection of objections) {
      const { id, thread, denial } = objection;
      const waived = new Set(waivers.filter((waiver) => waiver.id === id).flatMap((waiver) => waiver.commits));
      if (commits.every((sha) => waived.has(sha))) {
        gates.delete(`${thread} ${id}`);
        continue;
      }
      const itemId = nameOnCard(objection, denial ? undefined : request.thread);
      if (denial) found.items.push(await denialItem(context, origin, objection, itemId));
      else gates.set(`${thread} ${id}`, objection);
      found.involved.push(...(merge.facts.involved ?? []));
      // Releasing a gate for one deployment does not release it for a pull request that is open or merged.
      const lasts = denial || request.gate !== "deploy" || merge.state === "closed";
      if (lasts) waives.set(itemId, [...(waives.get(itemId) ?? []), { pull: thread, id, commits }]);
    }
  }

  found.items.push(...riskItems([...gates.values()], request.thread));
  if (brought.cutOff && (await othersHaveObjections(context, own))) found.items.push(UNLISTED_COMMITS);
  return {
    items: found.items.map((item) => ({ ...item, waives: waives.get(item.id) })),
    involved: [...new Map(found.involved.map((one) => [`${one.id} ${one.as}`, one])).values()],
  };
}

/** Whether the pull request's denial holds this request. Its own preview deploys go on while it is open and denied. */
function heedsDenials(request: InheritingRequest, { merge, commits }: SourcePull): boolean {
  const isCurrent = isOpen(merge.state) && commits.every((sha) => merge.facts.commits?.shas.includes(sha) ?? true);
  return !request.restores && !(request.gate === "deploy" && request.thread === merge.thread && isCurrent);
}

/** Lifting a denial takes a passkey wherever a yes to its pull request would. */
async function denialItem(
  context: PolicyContext,
  { merge }: SourcePull,
  objection: Objection,
  id: string,
): Promise<Item> {
  const text = `Lift a denial: this brings commits of #${merge.thread}, whose merge was denied. ${objection.text}`;
  const item: Item = { id, action: "merge", kind: "named", text };
  const risks = await risksOf(context.store.db, context.repo.id, merge.thread);
  const scope = mergeScope(merge.facts);
  const passkey = [item, ...(merge.facts.impact?.found.items ?? []), ...risks.map(riskItem)]
    .flatMap((asked) => rulesOf(asked, context.policy, fullName(context.repo), scope))
    .find(({ proof }) => proof === "passkey")?.origin;
  return { ...item, passkey, denier: objection.denial?.by };
}

function riskItems(risks: ThreadRisk[], own: number | undefined): Item[] {
  const sourceOf = ({ thread, text }: ThreadRisk): string =>
    thread === own || text.endsWith(` #${thread}`) ? text : `${text}, from #${thread}`;
  const byName = groupBy(risks, (risk) => nameOnCard(risk, own));
  return [...byName].map(([id, same]) => riskItem({ id, text: list([...new Set(same.map(sourceOf))], 5) }));
}

// Holds and denials are numbered within their thread, so those of other threads need a longer name.
function nameOnCard({ id, thread }: ThreadRisk, own: number | undefined): string {
  return thread === own || id.startsWith("risk:") ? id : `pr-${thread}-${id}`;
}
