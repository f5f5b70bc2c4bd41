import { z } from "zod";
import type { Repo } from "../core/repo.ts";
import { at } from "./address.ts";
import type { Api } from "./api.ts";
import { orAbsent } from "./errors.ts";

type ListPulls = Api["rest"]["pulls"]["list"];
type Filter = Pick<NonNullable<Parameters<ListPulls>[0]>, "state" | "head" | "base" | "per_page">;

/** One page of pull requests, newest first. A repo that has them switched off answers 404, and has none. */
export async function listPulls(api: Api, repo: Repo, filter: Filter): Promise<Awaited<ReturnType<ListPulls>>["data"]> {
  return (await orAbsent(api.rest.pulls.list({ ...at(repo), ...filter })))?.data ?? [];
}

/** The numbers of all open pull requests, or of those into `base`. */
export async function listOpenPulls(api: Api, repo: Repo, base?: string): Promise<number[]> {
  const parameters = { ...at(repo), base, state: "open", per_page: 100 } as const;
  const pulls = await orAbsent(api.rest.paginate(api.rest.pulls.list, parameters));
  return (pulls ?? []).map(({ number }) => number);
}

/** Where a change to a long-lived branch can be asked about: in its pull request, in an issue, or in neither. */
export const PlaceToAsk = z.enum(["pull-request", "issue", "nowhere"]);
export type PlaceToAsk = z.infer<typeof PlaceToAsk>;

export async function readPlaceToAsk(api: Api, repo: Repo): Promise<PlaceToAsk> {
  if (await orAbsent(api.rest.pulls.list({ ...at(repo), per_page: 1 }))) return "pull-request";
  return (await api.rest.repos.get(at(repo))).data.has_issues ? "issue" : "nowhere";
}
