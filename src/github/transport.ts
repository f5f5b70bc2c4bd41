import type { Clock } from "./clock.ts";
import type { ReplyCache } from "./reply-cache.ts";

/** Later versions drop fields that the app reads. */
export const API_VERSION = "2022-11-28";

export interface Transport {
  clock: Clock;
  cache: ReplyCache;
  timeoutMs: number;
}

/** All that Octokit reads of a `Response`. A real one would put the body into a stream again. */
type Reply = Pick<Response, "url" | "status" | "headers" | "text" | "arrayBuffer">;

/** A `fetch` for one installation. A cached reply is used only after GitHub has answered 304 Not Modified. */
export function fetchAs(caller: number, { clock, cache, timeoutMs }: Transport) {
  return async (url: string, init: RequestInit): Promise<Reply> => {
    const headers = new Headers(init.headers);
    headers.set("x-github-api-version", API_VERSION);
    const key = init.method === "GET" && !headers.has("if-none-match") && `${caller} ${headers.get("accept")} ${url}`;
    const cached = key ? cache.get(key) : undefined;
    if (cached) headers.set("if-none-match", cached.etag);

    const sentAt = performance.now();
    const reply = await fetch(url, { ...init, headers, signal: AbortSignal.timeout(timeoutMs) });
    clock.observe(reply.headers.get("date"), sentAt);
    // Read the body here, where a cut-off one throws. Octokit would take it for an empty body.
    const body = await reply.arrayBuffer();

    if (key && cached && reply.status === 304) {
      // The ETag covers only the body: a page that is unchanged may have gained a next one.
      const merged = new Headers([...new Map([...cached.headers, ...reply.headers])]);
      return withBody({ url: reply.url, status: 200, headers: merged }, cached.body);
    }
    const etag = reply.headers.get("etag");
    if (key && etag && reply.status === 200 && !isFullLastPage(url, reply, body)) {
      cache.set(key, { etag, body, headers: [...reply.headers].filter(([name]) => KEPT_HEADERS.has(name)) });
    }
    return withBody(reply, body);
  };
}

const KEPT_HEADERS = new Set(["content-type", "link"]);

/** A full last page is not cached: when its list grows, GitHub can answer 304 without a link to the new page. */
function isFullLastPage(url: string, reply: Response, body: ArrayBuffer): boolean {
  if (reply.headers.get("link")?.includes('rel="next"') || !reply.headers.get("content-type")?.includes("/json")) {
    return false;
  }
  const isList = new Uint8Array(body)[0] === "[".charCodeAt(0);
  const size = Number(new URL(url).searchParams.get("per_page") ?? 30);
  return isList && JSON.parse(new TextDecoder().decode(body)).length >= size;
}

function withBody({ url, status, headers }: Pick<Reply, "url" | "status" | "headers">, body: ArrayBuffer): Reply {
  return { url, status, headers, text: async () => new TextDecoder().decode(body), arrayBuffer: async () => body };
}
