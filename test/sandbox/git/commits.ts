import type { Objects } from "./objects.ts";

export interface Signature {
  name: string;
  email: string;
  date: string;
}

export interface Commit {
  sha: string;
  tree: string;
  parents: string[];
  author: Signature;
  committer: Signature;
  message: string;
}

export interface Tag {
  sha: string;
  object: string;
  type: string;
  tag: string;
  tagger: Signature;
  message: string;
}

export function readCommit(objects: Objects, sha: string): Commit {
  return objects.memo(`commit ${sha}`, () => {
    const { all, one, message } = readFields(objects, sha);
    const [author, committer] = [parseSignature(one("author")), parseSignature(one("committer"))];
    return { sha, tree: one("tree"), parents: all("parent"), author, committer, message: message.trimEnd() };
  });
}

export function writeCommit(objects: Objects, commit: Omit<Commit, "sha">): string {
  const lines = [
    `tree ${commit.tree}`,
    ...commit.parents.map((parent) => `parent ${parent}`),
    `author ${formatSignature(commit.author)}`,
    `committer ${formatSignature(commit.committer)}`,
  ];
  return objects.write("commit", `${lines.join("\n")}\n\n${commit.message}\n`);
}

export function readTag(objects: Objects, sha: string): Tag {
  const { one, message } = readFields(objects, sha);
  const tagger = parseSignature(one("tagger"));
  return { sha, object: one("object"), type: one("type"), tag: one("tag"), tagger, message };
}

export function writeTag(objects: Objects, { object, type, tag, tagger, message }: Omit<Tag, "sha">): string {
  const head = `object ${object}\ntype ${type}\ntag ${tag}\ntagger ${formatSignature(tagger)}`;
  return objects.write("tag", `${head}\n\n${message}`);
}

/** What an annotated tag leads to; any other object is itself. */
export function peel(objects: Objects, sha: string): string {
  return objects.read(sha).type === "tag" ? peel(objects, readTag(objects, sha).object) : sha;
}

function readFields(objects: Objects, sha: string) {
  const text = objects.read(sha).data.toString();
  const [head = ""] = text.split("\n\n", 1);
  const all = (name: string): string[] =>
    head.split("\n").flatMap((line) => (line.startsWith(`${name} `) ? [line.slice(name.length + 1)] : []));
  return { all, one: (name: string): string => all(name)[0] ?? "", message: text.slice(head.length + 2) };
}

function parseSignature(line: string): Signature {
  const [, name = "", email = "", seconds = "0"] = /^(.*) <(.*)> (\d+)/.exec(line) ?? [];
  return { name, email, date: new Date(Number(seconds) * 1000).toISOString().replace(".000", "") };
}

function formatSignature({ name, email, date }: Signature): string {
  return `${name} <${email}> ${Math.floor(Date.parse(date) / 1000)} +0000`;
}
