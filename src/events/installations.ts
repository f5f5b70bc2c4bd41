import { dirty, ofInstallation, send } from "../jobs/subjects.ts";
import type { Arrival, Routes } from "./route.ts";

export function syncInstallation(arrival: Arrival): Promise<void> {
  return dirty(arrival, [ofInstallation("installation", arrival.installationId)]);
}

function tell(arrival: Arrival, kind: "access" | "profile"): Promise<void> {
  return send(arrival, ofInstallation("installation", arrival.installationId), arrival.deliveryId, { kind });
}

/** Events about a whole installation. Its job reads the truth from GitHub, so their order does not matter. */
export const installationRoutes: Routes<Arrival> = {
  // New permissions may let every repo's job do what it could not, just as a new profile concerns them all.
  installation: ({ action }, arrival) =>
    action === "new_permissions_accepted" ? tell(arrival, "profile") : syncInstallation(arrival),
  installation_repositories: (_, arrival) => syncInstallation(arrival),
  member: (_, arrival) => tell(arrival, "access"),
  membership: (_, arrival) => tell(arrival, "access"),
  organization: (_, arrival) => tell(arrival, "access"),
  team: (_, arrival) => tell(arrival, "access"),
};
