import type { Item } from "../../approval/request.ts";
import type { ChangedFile } from "../../changes/changed-file.ts";
import type { Section } from "../../views/view.ts";

/** The difference between two commits. */
export interface Change {
  /** Missing when there is no commit to measure from. */
  from?: string;
  head: string;
  /** Missing when GitHub cannot list them all. */
  files?: ChangedFile[];
}

/** One thing that a change brings with it. */
export interface Found {
  item: Item;
  sections: Section[];
}
