export interface CachedReply {
  etag: string;
  headers: [string, string][];
  body: ArrayBuffer;
}

/** A generous guess at what a key and the headers take. */
const OVERHEAD_BYTES = 2048;

/** Replies with an ETag. Once it is full, the least recently stored go first. */
export class ReplyCache {
  readonly #replies = new Map<string, CachedReply>();
  readonly #maxBytes: number;
  #bytes = 0;

  constructor(maxBytes = 48 * 2 ** 20) {
    this.#maxBytes = maxBytes;
  }

  get(key: string): CachedReply | undefined {
    return this.#replies.get(key);
  }

  set(key: string, reply: CachedReply): void {
    this.#delete(key);
    if (reply.body.byteLength > this.#maxBytes / 16) return;
    this.#replies.set(key, reply);
    this.#bytes += reply.body.byteLength + OVERHEAD_BYTES;
    for (const oldest of this.#replies.keys()) {
      if (this.#bytes <= this.#maxBytes) break;
      this.#delete(oldest);
    }
  }

  #delete(key: string): void {
    const reply = this.#replies.get(key);
    if (reply) this.#bytes -= reply.body.byteLength + OVERHEAD_BYTES;
    this.#replies.delete(key);
  }
}
