import type { Hono } from "hono";
import { html, raw } from "hono/html";
import { micromark } from "micromark";
import type { Hub } from "../model/hub.ts";
import { page } from "./page.ts";

/** Where a browser ends up when it follows a link to GitHub. Of the website, only a thread's comments are modelled. */
export function threadPages(site: Hono, hub: Hub): void {
  site.get("/:owner/:name/*", (c, next) => {
    const repo = hub.repo(`${c.req.param("owner")}/${c.req.param("name")}`);
    if (!repo || !c.req.header("accept")?.includes("text/html")) return next();
    const issue = repo.issues.get(Number(c.req.path.match(/\/(?:pull|issues)\/(\d+)$/)?.[1]));
    if (!issue) {
      return c.html(page("No such page", html`<p>On GitHub this is a page. The sandbox shows only comments.</p>`), 501);
    }
    const comments = issue.comments.map(
      ({ user, body }) => html`<article><strong>${user.login}</strong>${raw(rendered(body))}</article>`,
    );
    return c.html(page(issue.title, html`<h1>${issue.title} #${issue.number}</h1>${comments}`));
  });
}

/** Like GitHub, it hides HTML comments and lets a few tags through. */
function rendered(markdown: string): string {
  return micromark(markdown.replace(/^<!--.*-->$/gm, "")).replace(/&lt;(\/?(?:details|summary|sub))&gt;/g, "<$1>");
}
