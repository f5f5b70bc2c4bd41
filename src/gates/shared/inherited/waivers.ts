import { z } from "zod";
import { answersOf } from "../../../store/answers.ts";
import { checkpoints } from "../../../store/checkpoints.ts";
import type { Db } from "../../../store/store.ts";

/** A pull request's denial or risk gate that was approved by name in another request, for the commits that it brought. */
const Waiver = z.object({
  /** The name of the denial or risk gate in its own pull request, such as `denial-2`, `hold` or `risk:billing`. */
  id: z.string(),
  commits: z.array(z.string()),
  /** The request that approved it, and what that request was for at the time, such as its head. */
  requestId: z.string(),
  content: z.string(),
  /** The `source` of each yes that approved it. The waiver ends if one of them is withdrawn. */
  yeses: z.array(z.string()),
});
export type Waiver = z.infer<typeof Waiver>;

/** By pull request, request and content. */
const storedWaivers = checkpoints("repo", "waivers", z.array(Waiver));

/** Replaces the waivers that a request, at one head or other content, gives for a pull request. */
export function setWaivers(
  db: Db,
  { repoId, pull }: { repoId: number; pull: number },
  { requestId, content }: Pick<Waiver, "requestId" | "content">,
  waivers: Waiver[],
): Promise<void> {
  const checkpoint = storedWaivers(repoId, `${pull} ${requestId} ${content}`);
  return waivers.length > 0 ? checkpoint.set(db, waivers) : checkpoint.clear(db);
}

/** Those whose yeses have not been withdrawn. */
export async function standingWaivers(db: Db, repoId: number, pull: number): Promise<Waiver[]> {
  const stored = await storedWaivers.all(db, repoId, `${pull} `);
  const standing: Waiver[] = [];
  for (const waiver of [...stored.values()].flat()) {
    const sources = (await answersOf(db, waiver.requestId)).filter((one) => !one.withdrawn).map((one) => one.source);
    if (waiver.yeses.every((source) => sources.includes(source))) standing.push(waiver);
  }
  return standing;
}
