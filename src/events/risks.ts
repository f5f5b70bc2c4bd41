import { riskOfLabel } from "../gates/risks.ts";
import { keepRiskLabel } from "../store/risk-labels.ts";
import type { RepoArrival, Routes } from "./route.ts";

/** A risk label may be gone again before there is a merge or a deploy for it to hold. */
export const riskRoutes: Routes = {
  issues: (payload, arrival) => keep(arrival, payload.issue.number, payload),
  pull_request: (payload, arrival) => keep(arrival, payload.pull_request.number, payload),
};

// `unlabeled` counts too: the label may be from before the app was installed.
async function keep(
  { db, repo }: RepoArrival,
  number: number,
  { label }: { action: string; label?: { name: string } },
): Promise<void> {
  if (label && riskOfLabel(label.name)) await keepRiskLabel(db, { repoId: repo.id, number }, label.name);
}
