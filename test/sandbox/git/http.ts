import { execFile } from "node:child_process";
import { gunzipSync } from "node:zlib";
import type { Context, Hono } from "hono";
import { authenticate } from "../http/auth.ts";
import { acts, canSee } from "../model/access.ts";
import type { Hub } from "../model/hub.ts";
import { fullName, type Repo } from "../model/types.ts";
import { flushRefs } from "./bare.ts";
import { advertiseRefs, receivePack } from "./receive-pack.ts";
import { GIT_ENV } from "./run.ts";

/** Git's smart HTTP protocol. */
export function gitRoutes(app: Hono, hub: Hub): void {
  app.get("/:owner/:repo/info/refs", (c) => serve(hub, c, "info/refs"));
  app.post("/:owner/:repo/git-upload-pack", (c) => serve(hub, c, "git-upload-pack"));
  app.post("/:owner/:repo/git-receive-pack", (c) => serve(hub, c, "git-receive-pack"));
}

async function serve(hub: Hub, c: Context, path: string): Promise<Response> {
  const repo = hub.repo(`${c.req.param("owner")}/${c.req.param("repo")?.replace(/\.git$/, "")}`);
  const pushing = (c.req.query("service") ?? path) === "git-receive-pack";
  const caller = authenticate(hub, c.req.header("authorization"));
  if (!caller && (pushing || repo?.private !== false)) {
    return c.text("Invalid username or token.", 401, { "www-authenticate": 'Basic realm="GitHub"' });
  }
  if (!repo || (caller && !canSee(caller, repo))) return c.text("Repository not found.", 404);
  if (pushing && caller) {
    if (!acts(caller, repo, "write") || (caller.app && caller.app.permissions.contents !== "write")) {
      return c.text(`Permission to ${fullName(repo)}.git denied to ${caller.account.login}.`, 403);
    }
    if (repo.archived) return c.text("This repository was archived so it is read-only.", 403);
  }
  const sent = Buffer.from(await c.req.arrayBuffer());
  const body = c.req.header("content-encoding") === "gzip" ? gunzipSync(sent) : sent;
  if (!pushing || !caller) return backend(c, repo, path, body);
  const [reply, type] =
    path === "info/refs" ? [advertiseRefs(repo), "advertisement"] : [receivePack(hub, repo, caller, body), "result"];
  return c.body(new Uint8Array(reply), 200, { "content-type": `application/x-git-receive-pack-${type}` });
}

function backend(c: Context, repo: Repo, path: string, body: Buffer): Promise<Response> {
  flushRefs(repo);
  const env = {
    ...GIT_ENV,
    GIT_PROJECT_ROOT: repo.dir,
    GIT_HTTP_EXPORT_ALL: "1",
    GIT_PROTOCOL: c.req.header("git-protocol") ?? "",
    PATH_INFO: `/${path}`,
    QUERY_STRING: new URL(c.req.url).search.slice(1),
    REQUEST_METHOD: c.req.method,
    CONTENT_TYPE: c.req.header("content-type") ?? "",
  };
  return new Promise((resolve) => {
    const child = execFile("git", ["http-backend"], { env, encoding: "buffer", maxBuffer: 2 ** 30 }, (_, output) => {
      const end = output.indexOf("\r\n\r\n");
      const head = output.toString("latin1", 0, end);
      const status = Number(/^Status: (\d+)/m.exec(head)?.[1] ?? 200);
      const headers = { "content-type": /^Content-Type: ([^\r]+)/m.exec(head)?.[1] ?? "text/plain" };
      resolve(new Response(new Uint8Array(output.subarray(end + 4)), { status, headers }));
    });
    // Git may answer and exit without reading its input.
    child.stdin?.on("error", () => {}).end(body);
  });
}
