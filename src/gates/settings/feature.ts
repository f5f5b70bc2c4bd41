import type { Feature } from "../../engine/feature.ts";
import { config } from "./config.ts";
import { reportReplacedProfile } from "./profile-repo.ts";
import { setup } from "./setup.ts";

export const settingsFeature: Feature = { commands: [config, setup], onProfileRepoReplaced: reportReplacedProfile };
