import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { applyRefs, type Refusal, refusalOf } from "../actions/refs.ts";
import type { Hub } from "../model/hub.ts";
import { type Caller, fullName, type RefChange, type Repo } from "../model/types.ts";
import { refsUnder } from "./names.ts";
import { NO_SHA } from "./objects.ts";
import { runGit } from "./run.ts";

const FLUSH = Buffer.from("0000");
const BAND = { report: "\x01", message: "\x02" };
const CAPABILITIES = "report-status delete-refs side-band-64k quiet atomic ofs-delta object-format=sha1";
/** A header and a checksum. */
const EMPTY_PACK_BYTES = 32;

/** What a push is told first: the repo's refs, and what the server can do. */
export function advertiseRefs(repo: Repo): Buffer {
  const [first = `${NO_SHA} capabilities^{}`, ...rest] = refsUnder(repo, "refs/").map(([ref, sha]) => `${sha} ${ref}`);
  const refs = [`${first}\0${CAPABILITIES}`, ...rest].map((line) => packet(`${line}\n`));
  return Buffer.concat([packet("# service=git-receive-pack\n"), FLUSH, ...refs, FLUSH]);
}

/** The server's half of a push. It is not left to git, so that judging and moving the refs is one atomic step. */
export function receivePack(hub: Hub, repo: Repo, caller: Caller, body: Buffer): Buffer {
  const { changes, capabilities, pack } = parse(body);
  if (changes.length === 0) return Buffer.alloc(0);
  const { objects } = repo;
  const quarantine = mkdtempSync(join(hub.dir, "incoming-"));
  objects.quarantine = quarantine;
  try {
    const stores = { GIT_OBJECT_DIRECTORY: quarantine, GIT_ALTERNATE_OBJECT_DIRECTORIES: join(repo.dir, "objects") };
    if (pack.length > EMPTY_PACK_BYTES) runGit(repo.dir, ["unpack-objects", "-q"], pack, stores);
    const refusals = new Map(changes.map((change) => [change, refusalOf(repo, caller, change)]));
    if (capabilities.includes("atomic") && [...refusals.values()].some(Boolean)) {
      for (const [change, refusal] of refusals)
        refusals.set(change, refusal ?? { reason: "atomic transaction failed" });
    }
    const accepted = changes.filter((change) => !refusals.get(change));
    if (accepted.length > 0) objects.acceptQuarantine();
    applyRefs(hub, repo, caller, accepted);
    return report(hub, repo, refusals, capabilities.includes("side-band-64k"));
  } finally {
    objects.quarantine = undefined;
    rmSync(quarantine, { recursive: true });
  }
}

function parse(body: Buffer): { changes: RefChange[]; capabilities: string[]; pack: Buffer } {
  const changes: RefChange[] = [];
  const capabilities: string[] = [];
  let at = 0;
  const lengthAt = (): number => Number.parseInt(body.toString("latin1", at, at + 4), 16);
  for (let length = lengthAt(); length > 0; at += length, length = lengthAt()) {
    const [command = "", offered = ""] = body.toString("utf8", at + 4, at + length).split("\0");
    const [before = "", after = "", ref] = command.replace(/\n$/, "").split(" ");
    if (ref) changes.push({ ref, before, after });
    capabilities.push(...offered.split(" "));
  }
  return { changes, capabilities, pack: body.subarray(at + 4) };
}

function report(hub: Hub, repo: Repo, refusals: Map<RefChange, Refusal | undefined>, banded: boolean): Buffer {
  const results = [...refusals].map(([{ ref }, refusal]) =>
    refusal ? `ng ${ref} ${refusal.reason}\n` : `ok ${ref}\n`,
  );
  const packets = [...["unpack ok\n", ...results].map((line) => packet(line)), FLUSH];
  if (!banded) return Buffer.concat(packets);
  const messages = [...refusals].flatMap(([{ ref }, refusal]) =>
    refusal?.violations
      ? `error: GH013: Repository rule violations found for ${ref}.\n` +
        `Review all repository rules at ${hub.url}/${fullName(repo)}/rules?ref=${encodeURIComponent(ref)}\n\n` +
        refusal.violations.map((violation) => `- ${violation}\n\n`).join("")
      : [],
  );
  return Buffer.concat([
    ...messages.map((message) => packet(BAND.message, message)),
    ...packets.map((one) => packet(BAND.report, one)),
    FLUSH,
  ]);
}

function packet(...parts: (string | Buffer)[]): Buffer {
  const data = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([Buffer.from((data.length + 4).toString(16).padStart(4, "0")), data]);
}
