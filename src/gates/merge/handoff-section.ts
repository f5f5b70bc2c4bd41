import { handoffPath, ticketKeyOf } from "../../changes/ticket-key.ts";
import { readFiles } from "../../github/files.ts";
import type { Pull } from "../../github/pull.ts";
import { latestLines } from "../../jobs/handoff.ts";
import type { ThreadJob } from "../../jobs/thread/job.ts";
import { repoSlot } from "../../store/memory.ts";
import { fullName } from "../../store/repos.ts";
import { code, codeBlock, paragraphs } from "../../views/text.ts";
import type { Section } from "../../views/view.ts";
import type { Findings } from "../findings.ts";
import { HANDOFF_BRANCH } from "../refs/names.ts";

const MOST_LINES = 20;
const MOST_FILES = 5;

/** What ran unasked on the way to a pull request: the lines that the app logged, and those that it adds itself. */
export async function handoffSection(job: ThreadJob, pull: Pull, findings: Findings): Promise<Section | undefined> {
  const { store, repo } = job;
  const ticket = ticketKeyOf({ branch: pull.branch, title: pull.title, pull: pull.number });
  // A new title can change the key, so lines are also kept by pull request.
  const logged = [
    ...((await latestLines(repo.id, ticket).get(store.db)) ?? []),
    ...((await latestLines(repo.id, pull.number).get(store.db)) ?? []),
  ];
  const own = await addedLines(job, pull, findings);
  if (logged.length === 0 && own.length === 0) return undefined;

  const files = [...new Set(logged.map((line) => handoffPath(line.ticket)))].map(
    (path) => `[${code(path)}](${job.github.webUrl}/${fullName(repo)}/blob/${HANDOFF_BRANCH}/${path})`,
  );
  const lines = [...new Set(logged.map(({ line }) => line))].sort().slice(-MOST_LINES);
  return {
    title: "Handoff log",
    body: paragraphs(
      lines.length > 0 && `The latest that Kotharo let run unasked, from ${files.join(", ")}:\n\n${lines.join("\n")}`,
      own.length > 0 && `The latest lines that this pull request adds, as its author wrote them:\n\n${codeBlock(own)}`,
    ),
  };
}

async function addedLines(
  { api, repo, store }: ThreadJob,
  pull: Pull,
  { handoffFiles, from }: Findings,
): Promise<string[]> {
  const files = handoffFiles.filter(({ status }) => status !== "removed").slice(0, MOST_FILES);
  if (files.length === 0) return [];
  const kept = repoSlot<{ change: string; lines: string[] }>(repo.id, `handoff:added:${pull.number}`);
  const change = `${from}...${pull.head}`;
  const known = await kept.get(store.db);
  if (known?.change === change) return known.lines;

  const earlier = files
    .filter(({ status }) => status !== "added")
    .map(({ path, previousPath }) => previousPath ?? path);
  const read = async (sha: string, paths: string[]): Promise<string[]> =>
    [...(await readFiles(api, repo, sha, paths)).values()].flatMap((file) =>
      file.kind === "text" ? file.text.split("\n").map((line) => line.trim()) : [],
    );
  const [after, before] = await Promise.all([
    read(
      pull.head,
      files.map(({ path }) => path),
    ),
    from ? read(from, earlier) : [],
  ]);
  const old = new Set(before);
  const lines = after
    .filter((line) => line !== "" && !old.has(line))
    .slice(-MOST_LINES)
    .map((line) => line.slice(0, 600));
  await kept.set(store.db, { change, lines });
  return lines;
}
