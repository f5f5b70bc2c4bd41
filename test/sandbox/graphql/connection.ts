import { ApiError } from "../model/errors.ts";

const MOST_NODES = 100;

export interface Paging {
  first?: number;
  last?: number;
  after?: string | null;
  before?: string | null;
  orderBy?: { field: string; direction: "ASC" | "DESC" };
}

/** One page of a list. Only `totalCount` can be read without `first` or `last`. */
export function connection<T>(items: T[], { first, last, after, before }: Paging, node: (item: T) => unknown): object {
  if ((first ?? last ?? 0) > MOST_NODES) {
    throw new ApiError(422, `Requesting ${first ?? last} records on the connection exceeds the limit of 100 records.`);
  }
  const indexOf = (cursor: string): number => Number(Buffer.from(cursor, "base64").toString());
  const cursorOf = (index: number): string => Buffer.from(String(index)).toString("base64");
  let [start, end] = [after ? indexOf(after) + 1 : 0, before ? indexOf(before) : items.length];
  if (first !== undefined) end = Math.min(end, start + first);
  if (last !== undefined) start = Math.max(start, end - last);
  const nodes = (): unknown[] => {
    if (first === undefined && last === undefined) {
      throw new ApiError(422, "You must provide a `first` or `last` value to properly paginate the connection.");
    }
    return items.slice(start, end).map((item) => node(item));
  };
  return {
    totalCount: items.length,
    nodes,
    edges: () => nodes().map((one, index) => ({ node: one, cursor: cursorOf(start + index) })),
    pageInfo: {
      hasPreviousPage: start > 0,
      hasNextPage: end < items.length,
      startCursor: start < end ? cursorOf(start) : null,
      endCursor: start < end ? cursorOf(end - 1) : null,
    },
  };
}
