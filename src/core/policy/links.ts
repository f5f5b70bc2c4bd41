import type { FileContent, Unusable } from "./policy.ts";

/** What a repo has at one path, with no link followed. */
export type TreeEntry = FileContent | { kind: "link"; target: string };

export const FOLDER: TreeEntry = { kind: "unusable", why: "directory" };
export const MAX_LINKS = 5;
/** How many files and folders may be looked at on the way to one file. */
export const MAX_STEPS = 40;

/** The file at a path, found as a checkout would find it, but never outside the repo. */
export function followLinks(path: string, entryAt: (path: string) => TreeEntry): FileContent {
  const ownParts = path.split("/");
  const linkParts: string[] = [];
  const folders: string[] = [];
  const via: string[] = [];
  let links = 0;
  const found = (content: FileContent): FileContent => (links > 0 ? { ...content, via } : content);
  const refuse = (why: Unusable): FileContent => found({ kind: "unusable", why });

  while (linkParts.length + ownParts.length > 0) {
    const isLinkPart = linkParts.length > 0;
    const part = linkParts.shift() ?? ownParts.shift() ?? "";
    if (part === "" || part === ".") continue;
    if (part.toLowerCase() === ".git") return refuse("link-outside");
    if (part === "..") {
      if (folders.pop() === undefined) return refuse("link-outside");
      continue;
    }
    if (via.length === MAX_STEPS) return refuse("link-loop");

    const here = [...folders, part].join("/");
    via.push(here);
    const entry = entryAt(here);
    if (entry.kind === "link") {
      if (++links > MAX_LINKS) return refuse("link-loop");
      if (/^([/\\]|[a-z]:)/i.test(entry.target)) return refuse("link-absolute");
      if (entry.target === "" || entry.target.includes("\0")) return refuse("link-broken");
      linkParts.unshift(...entry.target.split("/"));
    } else if (entry.kind === "unusable" && entry.why === "directory") folders.push(part);
    else if (entry.kind === "unusable" && entry.why === "submodule") return refuse("submodule");
    else if (entry.kind !== "absent" && linkParts.length + ownParts.length === 0) return found(entry);
    // A linked folder need not hold the file, but a link to nothing may be a slip that would drop every rule.
    else return isLinkPart ? refuse("link-broken") : found({ kind: "absent" });
  }
  return refuse("directory");
}

/**
 * `followLinks` for several paths, where each read costs a call. `read` is called at most once for each link in a
 * chain.
 */
export async function followAllLinks(
  paths: string[],
  read: (paths: string[]) => Promise<Map<string, TreeEntry>>,
  alreadyRead: Iterable<[string, TreeEntry]> = [],
): Promise<Map<string, FileContent>> {
  const entries = new Map(alreadyRead);
  for (;;) {
    const unread = new Set<string>();
    const entryAt = (path: string): TreeEntry => {
      if (!entries.has(path)) unread.add(path);
      // Treat a path that is not read yet as a folder, so that the walk goes on and collects every path to read.
      return entries.get(path) ?? FOLDER;
    };
    const files = new Map(paths.map((path) => [path, followLinks(path, entryAt)]));
    if (unread.size === 0) return files;
    const more = await read([...unread]);
    for (const path of unread) entries.set(path, more.get(path) ?? { kind: "absent" });
  }
}

/** The paths at which a change can change this file: its own, its folder's, and all on the way through its links. */
export function pathsLeadingTo(path: string, content?: FileContent): string[] {
  const folder = path.split("/").slice(0, -1).join("/");
  return [...new Set([path, ...(folder ? [folder] : []), ...(content?.via ?? [])])];
}
