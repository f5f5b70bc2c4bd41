import { z } from "zod";
import { readsPaths } from "../../core/approval/applying.ts";
import type { Item } from "../../core/approval/request.ts";
import { changedPaths } from "../../core/changes/changed-file.ts";
import { ACTIONS, type Action } from "../../core/policy/actions.ts";
import type { Scope } from "../../core/policy/scope.ts";
import { classOf, NO_SHA, shortName } from "../../core/refs.ts";
import { code } from "../../core/text.ts";
import type { GateContext } from "../../engine/gate.ts";
import type { Breach } from "../../store/breaches.ts";
import { findDependencies } from "../shared/impact/dependencies.ts";
import { filesBetween, findMigrations } from "../shared/impact/impact.ts";

/** What a request for a breach's change would have asked, as far as approval rules depend on it. */
export interface MissingYes {
  action: Action;
  /** One for each further action that the change amounts to, if a rule names that action in `for`. */
  otherItems: Item[];
  scope: Scope;
}

export async function readMissingYes(context: GateContext, breach: Breach): Promise<MissingYes> {
  const { move, sha } = breach;
  const action = z.enum(ACTIONS).parse(breach.action);
  // A breach of no ref does not record its paths or its environment, so every rule for its action applies.
  if (!move || !sha) return { action, otherItems: [], scope: {} };

  const { approval } = context.policy;
  const hasRule = (other: Action): boolean => approval.some((rule) => rule.for.includes(other));
  const itemsFor = (...others: Action[]): Item[] =>
    others.filter(hasRule).map((id) => ({ id, action: id, kind: "plain", text: `Accept it as a ${code(id)} too` }));
  const refClass = classOf(context, move.ref);
  const isForced = action === "force-push";
  if (refClass === "tag") {
    const otherItems = isForced ? itemsFor("rewrite-history", "delete-ref") : [];
    return { action, otherItems, scope: { branches: [], notAbout: ["paths", "branches", "environments"] } };
  }
  const branches = [shortName(move.ref)];
  if (action === "delete-ref")
    return { action, otherItems: [], scope: { branches, notAbout: ["paths", "environments"] } };

  const isLongLived = refClass === "long-lived";
  const findsMigrations = isLongLived && hasRule("run-migration");
  const findsDependencies = isLongLived && hasRule("install-dependency");
  const from = move.from === NO_SHA ? undefined : move.from;
  const needsFiles = findsMigrations || findsDependencies || approval.some(readsPaths);
  const diff = { from, head: sha, files: from && needsFiles ? await filesBetween(context, from, sha) : undefined };
  const brought = [
    findsDependencies ? await findDependencies(context, diff) : undefined,
    findsMigrations ? findMigrations(context, diff) : undefined,
  ];
  const otherItems = [
    ...(isForced ? itemsFor("rewrite-history") : []),
    ...(isForced && isLongLived ? itemsFor("merge") : []),
    ...brought.flatMap((part) => part?.item ?? []),
  ];
  // The code owners are those from before the breach, which may have changed that file too.
  const scope: Scope = { branches, paths: changedPaths(diff.files), ownersAt: from, notAbout: ["environments"] };
  return { action, otherItems, scope };
}
