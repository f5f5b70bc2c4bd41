import { DEPLOYS } from "./deploys.ts";
import { GH } from "./gh.ts";
import { GIT } from "./git.ts";
import { HTTP_CLIENTS } from "./github-api.ts";
import { MIGRATIONS } from "./migrations.ts";
import { PACKAGES } from "./packages.ts";
import type { CommandRow } from "./row.ts";
import { SAFEGUARDS } from "./safeguards.ts";
import { TASKS } from "./tasks.ts";
import { TICKETS } from "./tickets.ts";
import { WRAPPERS } from "./wrappers.ts";

/** Every command that the hook knows. The first row that matches decides. */
export const COMMANDS: CommandRow[] = [
  ...SAFEGUARDS,
  ...GIT,
  ...GH,
  ...HTTP_CLIENTS,
  ...TICKETS,
  ...PACKAGES,
  ...MIGRATIONS,
  ...DEPLOYS,
  ...WRAPPERS,
  ...TASKS,
];
