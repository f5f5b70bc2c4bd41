import type { Octokit } from "@octokit/rest";
import type { GraphqlOptions } from "./api.ts";

type Path = (string | number)[];

interface PartialReply<T> {
  data?: T | null;
  errors?: { type?: string; path?: Path }[];
}

export async function graphql<T>(
  rest: Octokit,
  query: string,
  variables: Record<string, unknown>,
  { mayBeMissing = [], mayBeForbidden = [] }: GraphqlOptions = {},
): Promise<T> {
  const data = await rest.graphql<T | undefined>(query, variables).catch((error: PartialReply<T>) => {
    if (!error.data || !error.errors) throw error;
    for (const { type, path = [] } of error.errors) {
      // For a missing item of a list the path ends in an index, so take the last field name.
      const field = String(path.findLast((step) => typeof step === "string"));
      if (type === "NOT_FOUND" && mayBeMissing.includes(field)) continue;
      const start = path.findLastIndex((step) => mayBeForbidden.includes(String(step)));
      if (type !== "FORBIDDEN" || start < 0) throw error;
      // GraphQL nulls the parent of a forbidden non-null field, and the parent would then look deleted.
      const outermost = path.findIndex((step) => mayBeForbidden.includes(String(step)));
      if (!valueAt(error.data, path.slice(0, outermost))) throw error;
      const item = path.findIndex((step, index) => index > start && typeof step === "number");
      setNull(error.data, path.slice(0, Math.max(start, item) + 1));
    }
    return error.data;
  });
  if (!data) throw new Error("GitHub's GraphQL reply has no data.");
  return data;
}

function valueAt(data: unknown, path: Path): unknown {
  return path.reduce<unknown>((value, step) => value && Reflect.get(Object(value), step), data);
}

function setNull(data: unknown, [step = "", ...rest]: Path): void {
  if (typeof data !== "object" || data === null) return;
  if (rest.length > 0) setNull(Reflect.get(data, step), rest);
  else Reflect.set(data, step, null);
}
