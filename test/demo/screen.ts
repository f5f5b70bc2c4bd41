import { styleText } from "node:util";
import type { Actor, Thread } from "../scenarios/harness/actor.ts";
import type { TestRepo } from "../scenarios/harness/repo.ts";

// The narration is the demo's. Everything indented under it is read back from GitHub's stand-in or from git.

export function chapter(title: string): void {
  console.log(`\n${styleText("cyan", `── ${title} `.padEnd(100, "─"))}`);
}

export function say(text: string): void {
  console.log(`\n${styleText("bold", text)}`);
}

export function show(source: string, text: string): void {
  const [first, ...rest] = text.trim().split("\n");
  console.log(`  ${styleText("dim", source.padEnd(8))}${first}`);
  for (const line of rest) console.log(`  ${" ".repeat(8)}${line}`);
}

/** The demo fails rather than tell a story that did not happen. */
export function insist(happened: boolean, what: string): void {
  if (!happened) throw new Error(`The demo expected this, and it did not happen: ${what}`);
}

export function showComment(source: string, markdown: string): void {
  const text = markdown
    .replace(/<!--.*?-->|<details>[\s\S]*?<\/details>|<sub>.*<\/sub>|^```$/gm, "")
    .replace(/^### (.*)$/gm, "**$1**")
    .replace(/\[(.+?)\]\(\S+?\)/g, "$1")
    .replace(/\*\*(.+?)\*\*/g, (_, bold) => styleText("bold", bold))
    .replace(/`(.+?)`/g, (_, code) => styleText("yellow", code))
    .replace(/^\/kotharo .*/gm, (command) => `    ${styleText("green", command)}`);
  show(source, text.replace(/\n{2,}/g, "\n"));
}

export function showGit({ output }: { output: string }): void {
  const telling = output.split("\n").filter((line) => /GH013|remote: - |\[(new|remote rejected|deleted)/.test(line));
  show("git", telling.map((line) => line.trim()).join("\n"));
}

async function newestCard(repo: TestRepo, thread: Thread): Promise<string> {
  return (await repo.appComments(thread)).findLast(({ body }) => body.includes("kotharo:card"))?.body ?? "";
}

export async function showCard(repo: TestRepo, thread: Thread): Promise<void> {
  showComment("card", await newestCard(repo, thread));
}

export async function write(actor: Actor, thread: Thread, command: string): Promise<void> {
  say(`${actor.login} comments: ${command}`);
  await actor.comment(thread, command);
}

/** Copies a command from the newest card, as a person would. */
export async function copy(repo: TestRepo, actor: Actor, thread: Thread, name = "approve"): Promise<void> {
  const [command = ""] = (await newestCard(repo, thread)).match(new RegExp(`/kotharo ${name} [^\`\\n]+`)) ?? [];
  insist(command !== "", `the card offers /kotharo ${name}`);
  await write(actor, thread, command);
}
