import type { Router } from "../http/router.ts";
import type { Hub } from "../model/hub.ts";
import { appRoutes } from "./apps.ts";
import { branchRoutes } from "./branches.ts";
import { checkRoutes } from "./checks.ts";
import { collaboratorRoutes } from "./collaborators.ts";
import { commentRoutes } from "./comments.ts";
import { commitRoutes } from "./commits.ts";
import { contentRoutes } from "./contents.ts";
import { deploymentRoutes } from "./deployments.ts";
import { environmentRoutes } from "./environments.ts";
import { gitDataRoutes } from "./git-data.ts";
import { issueRoutes } from "./issues.ts";
import { labelRoutes } from "./labels.ts";
import { orgRoutes } from "./orgs.ts";
import { pullRoutes } from "./pulls.ts";
import { refRoutes } from "./refs.ts";
import { repoRoutes } from "./repos.ts";
import { reviewRoutes } from "./reviews.ts";
import { rulesetRoutes } from "./rulesets.ts";
import { statusRoutes } from "./statuses.ts";
import { userRoutes } from "./user.ts";

/** The first match wins, so `issues/comments` goes before `issues/{number}`, and checks before `commits/{ref*}`. */
export function restRoutes(api: Router, hub: Hub): void {
  appRoutes(api, hub);
  orgRoutes(api, hub);
  userRoutes(api, hub);
  repoRoutes(api, hub);
  collaboratorRoutes(api, hub);
  rulesetRoutes(api, hub);
  commentRoutes(api, hub);
  issueRoutes(api, hub);
  labelRoutes(api, hub);
  pullRoutes(api, hub);
  reviewRoutes(api, hub);
  checkRoutes(api, hub);
  statusRoutes(api, hub);
  branchRoutes(api, hub);
  commitRoutes(api, hub);
  contentRoutes(api, hub);
  gitDataRoutes(api, hub);
  refRoutes(api, hub);
  environmentRoutes(api, hub);
  deploymentRoutes(api, hub);
}
