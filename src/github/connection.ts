/** A GraphQL connection. GitHub gives null for a node that the app may not see. */
export interface Connection<T> {
  nodes: (T | null)[];
  totalCount?: number;
  pageInfo?: { hasPreviousPage: boolean; startCursor: string | null };
}

export function nodesOf<T>(connection: Connection<T> | null | undefined): T[] {
  return withoutNulls(connection?.nodes);
}

export function withoutNulls<T>(nodes: (T | null)[] | undefined): T[] {
  return (nodes ?? []).filter((node) => node !== null);
}

/** Whether the list has more than was read: it is too long, or the app may not see all of it. */
export function isCutOff(connection: Connection<unknown> | null): boolean {
  return (
    !connection?.nodes || connection.nodes.includes(null) || (connection.totalCount ?? 0) > connection.nodes.length
  );
}

/** Reads earlier pages until there are none or the oldest node so far is `farEnough`. Oldest first, nulls kept. */
export async function readBack<T>(
  last: Connection<T>,
  readBefore: (cursor: string | null) => Promise<Connection<T>>,
  farEnough: (oldest: T) => boolean = () => false,
): Promise<(T | null)[]> {
  const pages = [last.nodes ?? [null]];
  let page = last;
  while (page.pageInfo?.hasPreviousPage && !nodesOf(page).slice(0, 1).some(farEnough)) {
    page = await readBefore(page.pageInfo.startCursor);
    pages.unshift(page.nodes ?? [null]);
  }
  return pages.flat();
}
