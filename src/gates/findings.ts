import type { Item } from "../approval/request.ts";
import type { ChangedFile } from "../changes/changed-file.ts";
import type { Problem } from "../policy/policy.ts";
import type { Section } from "../views/view.ts";

/** What a change brings with it, besides itself. Plain data, so that a gate can keep it while the content lasts. */
export interface Findings {
  /** `install-dependency`, `run-migration` and `settings`, where they apply. */
  items: Item[];
  sections: Section[];
  notes: string[];
  /** Errors in the settings files that it changes. */
  errors: Problem[];
  onlySettings: boolean;
  /** The commit that the change is measured from. */
  from?: string;
  /** The handoff files that it changes. */
  handoffFiles: ChangedFile[];
}
