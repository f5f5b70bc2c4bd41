import { isUnknown, type RemoteRefChange } from "./finding.ts";

/** A word as it must be typed in a shell. */
function shellWord(word: string): string {
  return /^[\w./@:+=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export function mergeAdvice(pull = "<number>"): string {
  return `Run \`kotharo ask merge ${pull}\`, which waits for a person's yes. Then merge.`;
}

/** What to run in place of ref changes that GitHub refuses. Changes of one kind are one request. */
export function refAdvice(changes: RemoteRefChange[]): string[] {
  const named = ({ name }: RemoteRefChange): string => (isUnknown(name) ? "<name>" : shellWord(name));
  return [...new Set(changes.map(({ change }) => change))].flatMap((kind) => {
    const same = changes.filter(({ change }) => change === kind);
    const names = [...new Set(same.map(named))].join(" ");
    if (kind === "push")
      return `Changes reach ${names} only through a pull request. Push a feature branch, run \`gh pr create\`, then \`kotharo ask merge <number>\`.`;
    const commands =
      kind === "move-tag"
        ? same.map((tag) => `${named(tag)} ${tag.to && !isUnknown(tag.to) ? shellWord(tag.to) : "<sha>"}`)
        : [names];
    const advice = commands.map(
      (rest) =>
        `Run \`kotharo ask ${kind} ${rest}\` instead. It waits for a person's yes, and then makes the change itself.`,
    );
    if (kind !== "force-push") return advice;
    return [
      ...advice,
      `For a feature branch that you will rewrite again, \`kotharo ask grant rewrite ${names} to me\` takes one yes, and then plain git works.`,
    ];
  });
}
