import { mergeAdvice, refAdvice } from "./advice.ts";
import { type RemoteRefChange, refChange } from "./finding.ts";

/** As git prints it: the ref, then the lines up to the next ref. */
const PUSH_REFUSAL =
  /^(?:[\w ]{1,10}: )?remote: error: GH013: [^\n]* for refs\/(heads|tags)\/(\S+)\.[^\S\n]*$((?:\n(?!.*GH013).*){0,30})/gm;
/** As gh and the API word it. */
const MERGE_REFUSAL = /Required status check "kotharo|base branch policy prohibits the merge/i;
const DELETE_REFUSAL = /failed to delete remote branch (\S+): .*rule violations/i;

/** What to run after GitHub refused something that the hook did not foresee, such as a push by a script. */
export function explainRefusal(output: string): string | undefined {
  const refusals = [...output.replaceAll("\r", "").matchAll(PUSH_REFUSAL)];
  const changes = refusals.flatMap(([, folder, name = "", rules = ""]) => {
    const change = changeRefusedBy(rules, folder === "tags");
    return change ? [refChange(change, name)] : [];
  });
  const undeleted = DELETE_REFUSAL.exec(output)?.[1];
  if (undeleted) changes.push(refChange("delete-branch", undeleted));
  const advice = changes.length === 0 && MERGE_REFUSAL.test(output) ? [mergeAdvice()] : refAdvice(changes);
  if (advice.length === 0) return undefined;
  return `GitHub refused this, because it needs a person's yes. Do not look for another way round.\n${advice.join("\n")}`;
}

/** Undefined for a rule that no yes lifts, such as one against secrets. */
function changeRefusedBy(rules: string, isTag: boolean): RemoteRefChange["change"] | undefined {
  if (/Cannot delete/.test(rules)) return isTag ? "delete-tag" : "delete-branch";
  if (/Cannot force-push/.test(rules)) return isTag ? "move-tag" : "force-push";
  if (/Cannot update this protected ref|through a pull request|Required status check/.test(rules))
    return isTag ? "move-tag" : "push";
  return undefined;
}
