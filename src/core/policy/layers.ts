import { GRANT_KINDS, LEVEL_ACTIONS } from "./actions.ts";
import { CONDITION_NAMES, CONDITIONS, type ConditionName } from "./conditions/index.ts";
import { DEFAULT_RULE } from "./match.ts";
import { accountName } from "./names.ts";
import type { ApprovalRule, Origin, SettingsFile, Sourced } from "./policy.ts";
import { hasError, readLayer, type SettingsDocument } from "./read-layer.ts";
import type { ParsedSettings } from "./schema.ts";
import type { Path } from "./toml-lines.ts";

/** What a file, or one block of it, puts in force. */
export interface Layer {
  file: SettingsFile;
  settings: ParsedSettings;
  originOf(path: Path): Origin;
  rules: ApprovalRule[];
}

/** A broken file gives its last valid version. With none, it gives the strictest thing that it could have meant. */
export function layersOf(file: SettingsFile): Layer[] {
  const reading = readLayer(file);
  if (!hasError(reading.problems)) return reading.parts.map((part) => layerOf(file, part, "write"));
  if (file.lastValid !== undefined) {
    return layersOf({ ...file, content: { kind: "text", text: file.lastValid }, lastValid: undefined });
  }
  // Keep a broken file's passkey rule. Otherwise a typo elsewhere in it would let an admin approve with a token alone.
  const wantsPasskey = file.content.kind === "text" && /^[ \t]*proof[ \t]*=[ \t"']*passkey/im.test(file.content.text);
  const settings: ParsedSettings = {
    autonomy: { level: "guided", ask: [...LEVEL_ACTIONS] },
    github: { approval: [{ proof: wantsPasskey ? "passkey" : "comment" }], grants: { forbid: [...GRANT_KINDS] } },
  };
  return [layerOf(file, { settings, lineOf: () => reading.problems[0]?.line ?? 1 }, "admin")];
}

/** The entries of the list at `path` in each layer, with their lines. */
export function entriesOf<T extends string = string>(layers: Layer[], ...path: string[]): Sourced<T>[] {
  return layers.flatMap((layer) => {
    const list = path.reduce<unknown>((table, key) => (table as Record<string, unknown>)?.[key], layer.settings);
    return ((list ?? []) as T[]).map((value, index) => ({ value, origin: layer.originOf([...path, index]) }));
  });
}

function layerOf(file: SettingsFile, { settings, lineOf }: SettingsDocument, role: ApprovalRule["role"]): Layer {
  const originOf = (path: Path): Origin => ({ layer: file.layer, file: file.file, line: lineOf(path) });
  const rules = (settings.github?.approval ?? []).map((rule, index) => ({
    ...DEFAULT_RULE,
    ...withConditionsGathered(rule),
    from: [...new Set(rule.from?.map(accountName))],
    role,
    origin: originOf(["github", "approval", index]),
  }));
  return { file, settings, originOf, rules };
}

/** A file lists a rule's conditions beside its other keys. The policy keeps them under `when`. */
function withConditionsGathered<Rule extends Partial<Record<ConditionName, string[]>>>(
  rule: Rule,
): Omit<Rule, ConditionName> & Pick<ApprovalRule, "when"> {
  const rest = { ...rule };
  const when: Record<string, string[]> = {};
  for (const name of CONDITION_NAMES) {
    const { normalize = String } = CONDITIONS[name];
    if (rule[name]) when[name] = rule[name].map((entry) => normalize(entry));
    delete rest[name];
  }
  return Object.keys(when).length > 0 ? { ...rest, when } : rest;
}
