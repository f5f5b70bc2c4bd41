import { Hono } from "hono";
import type { Fleet } from "../app/fleet.ts";
import type { Hub } from "../model/hub.ts";
import { accountControls } from "./accounts.ts";
import { appControls } from "./app.ts";
import { faultControls } from "./faults.ts";
import { jobControls } from "./jobs.ts";
import { repoControls } from "./repos.ts";

/** What is under `/_sandbox`: the things that GitHub's API cannot do. */
export function controlRoutes(hub: Hub, fleet: Fleet): Hono {
  const controls = new Hono();
  accountControls(controls, hub);
  appControls(controls, fleet);
  faultControls(controls, hub);
  jobControls(controls, hub);
  repoControls(controls, hub);
  return controls;
}
