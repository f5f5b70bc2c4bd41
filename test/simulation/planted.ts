import type { Edit } from "../sandbox/app/altered.ts";
import type { Property } from "./model/record.ts";

export interface Bug extends Edit {
  name: string;
  breaks: Property;
}

/** At least one for each property. None shows while all goes well and people do only the usual. */
export const BUGS: Bug[] = [
  {
    name: "a yes carries to any new head",
    breaks: "no pass without a yes",
    right: "await gateOf(context, open.request).carries?.(context, answer.content, content)",
    wrong: "true",
  },
  {
    name: "a reply is posted again without looking for the first",
    breaks: "nothing twice",
    right: "body.startsWith(markerOf(key))",
    wrong: "false",
  },
  {
    name: "a command whose webhook was lost is never found",
    breaks: "the right state in the end",
    right: "await findMissedCommands(job);",
    wrong: "",
  },
  {
    name: "an ended grant stays open",
    breaks: "the right state in the end",
    right: "(await grantsAround(db, repo)).filter((grant) => appliesTo(",
    wrong: "(await grantsAround(db, repo, 0)).filter((grant) => appliesTo(",
  },
];
