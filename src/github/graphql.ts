import type { Octokit } from "@octokit/rest";
import type { GraphqlOptions } from "./api.ts";

interface PartialReply<T> {
  data?: T | null;
  errors?: { type?: string; path?: (string | number)[] }[];
}

export async function graphql<T>(
  rest: Octokit,
  query: string,
  variables: Record<string, unknown>,
  { mayBeMissing = [] }: GraphqlOptions = {},
): Promise<T> {
  const data = await rest.graphql<T | undefined>(query, variables).catch((error: PartialReply<T>) => {
    // The path to a list's missing item ends in its index.
    const expected = error.errors?.every(
      ({ type, path }) =>
        type === "NOT_FOUND" && mayBeMissing.includes(String(path?.findLast((step) => typeof step === "string"))),
    );
    if (expected && error.data) return error.data;
    throw error;
  });
  if (!data) throw new Error("GitHub's GraphQL reply has no data.");
  return data;
}
