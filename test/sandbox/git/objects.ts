import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { deflateSync, inflateSync } from "node:zlib";

export const NO_SHA = "0".repeat(40);

export interface GitObject {
  type: string;
  data: Buffer;
}

/**
 * A bare repository's object store, shared by its forks. Objects are always loose, so reading or writing one does not
 * cost a git process.
 */
export class Objects {
  /** Where the objects of a push wait until it is accepted. */
  quarantine?: string;
  private readonly cache = new Map<string, GitObject>();
  private readonly results = new Map<string, unknown>();

  constructor(readonly gitDir: string) {}

  has(sha: string): boolean {
    return /^[0-9a-f]{40}$/.test(sha) && this.fileOf(sha) !== undefined;
  }

  typeOf(sha: string): string | undefined {
    return this.has(sha) ? this.read(sha).type : undefined;
  }

  read(sha: string): GitObject {
    const cached = this.cache.get(sha);
    if (cached) return cached;
    const file = this.fileOf(sha);
    if (!file) throw new Error(`There is no git object ${sha}`);
    const raw = inflateSync(readFileSync(file));
    const object = { type: raw.toString("latin1", 0, raw.indexOf(" ")), data: raw.subarray(raw.indexOf(0) + 1) };
    this.cache.set(sha, object);
    return object;
  }

  write(type: string, content: Buffer | string): string {
    const data = Buffer.from(content);
    const raw = Buffer.concat([Buffer.from(`${type} ${data.length}\0`), data]);
    const sha = createHash("sha1").update(raw).digest("hex");
    const file = loosePath(join(this.gitDir, "objects"), sha);
    if (!existsSync(file)) {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, deflateSync(raw));
    }
    return sha;
  }

  /** The one object that starts with this prefix. */
  expand(prefix: string): string | undefined {
    const lower = prefix.toLowerCase();
    const folder = join(this.gitDir, "objects", lower.slice(0, 2));
    if (!/^[0-9a-f]{4,40}$/.test(lower) || !existsSync(folder)) return undefined;
    const names = readdirSync(folder).filter((name) => name.startsWith(lower.slice(2)));
    return names.length === 1 ? lower.slice(0, 2) + names[0] : undefined;
  }

  acceptQuarantine(): void {
    if (this.quarantine) cpSync(this.quarantine, join(this.gitDir, "objects"), { recursive: true, force: false });
  }

  /** For what follows from SHAs alone, and so never changes. */
  memo<T>(key: string, compute: () => T): T {
    if (!this.results.has(key)) this.results.set(key, compute());
    return this.results.get(key) as T;
  }

  private fileOf(sha: string): string | undefined {
    const stores = [join(this.gitDir, "objects"), ...(this.quarantine ? [this.quarantine] : [])];
    return stores.map((store) => loosePath(store, sha)).find((file) => existsSync(file));
  }
}

function loosePath(store: string, sha: string): string {
  return join(store, sha.slice(0, 2), sha.slice(2));
}
