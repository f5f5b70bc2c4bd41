/** `Map.groupBy`, which Node 20 lacks. No group is empty. */
export function groupBy<T, Key>(all: Iterable<T>, keyOf: (one: T, index: number) => Key): Map<Key, [T, ...T[]]> {
  const groups = new Map<Key, [T, ...T[]]>();
  for (const [index, one] of [...all].entries()) {
    const key = keyOf(one, index);
    const group = groups.get(key);
    if (group) group.push(one);
    else groups.set(key, [one]);
  }
  return groups;
}

/** Cuts a list into parts of at most `size`, in order. No part is empty. */
export function slices<T>(all: T[], size: number): T[][] {
  return [...groupBy(all, (_, index) => Math.floor(index / size)).values()];
}
