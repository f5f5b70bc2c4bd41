import { html } from "hono/html";

export function page(title: string, body: unknown) {
  return html`<!doctype html>
    <html lang="en">
      <meta name="viewport" content="width=device-width, initial-scale=1" />
      <link rel="icon" href="data:," />
      <title>${title} · GitHub sandbox</title>
      <style>
        :root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
        body { max-width: 760px; margin: 0 auto; padding: 16px; }
        h1 { font-size: 24px; }
        form { display: grid; gap: 8px; max-width: 320px; margin: 16px auto; text-align: center; }
        button { padding: 8px; font: inherit; }
        article { margin: 16px 0; padding: 12px 16px 0; border: 1px solid #8886; border-radius: 6px; }
        pre { white-space: pre-wrap; }
      </style>
      ${body}
    </html>`;
}
