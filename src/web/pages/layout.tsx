import { raw } from "hono/html";
import type { Child } from "hono/jsx";
import { INSTALLABLE } from "../assets/installable.ts";
import { ASSETS } from "../assets/routes.ts";
import type { Visitor } from "../context.ts";
import { Button, Form } from "./controls.tsx";
import { type Html, Icon, LiveStatus } from "./parts.tsx";

const TABS = [
  { title: "Inbox", href: "/", icon: "inbox" },
  { title: "Repos", href: "/repos", icon: "repo" },
  { title: "Grants", href: "/grants", icon: "yes" },
  { title: "Ledger", href: "/ledger", icon: "ledger" },
  { title: "Passkeys", href: "/passkeys", icon: "key" },
  { title: "Notifications", href: "/notifications", icon: "bell" },
] as const;

interface Props {
  /** A tab with this title is the current one. */
  title: string;
  visitor?: Visitor;
  /** Without scripts the page reloads itself, because what it shows is about to change. */
  refresh?: boolean;
  children: Child;
}

export function Layout({ title, visitor, refresh, children }: Props): Html {
  return (
    <>
      {raw("<!doctype html>")}
      <html lang="en" data-color-mode="auto" data-light-theme="light" data-dark-theme="dark">
        <head>
          <meta charset="utf-8" />
          <meta name="viewport" content="width=device-width, initial-scale=1" />
          {refresh && (
            <noscript>
              <meta http-equiv="refresh" content="3" />
            </noscript>
          )}
          <title>{`${title} · Kotharo`}</title>
          <link rel="icon" href={ASSETS.icon.href} />
          <link rel="apple-touch-icon" href={INSTALLABLE.icon} />
          <link rel="manifest" href={INSTALLABLE.manifest} />
          <link rel="stylesheet" href={ASSETS.style.href} />
          <script defer src={ASSETS.script.href} />
        </head>
        <body>
          <a class="skip" href="#content">
            Skip to content
          </a>
          <header class="top">
            <div class="cluster">
              <a class="brand" href="/">
                <img src={ASSETS.icon.href} alt="" width="28" height="28" />
                Kotharo
              </a>
              {visitor && (
                <div class="account">
                  <span class="muted">{visitor.person.login}</span>
                  <Form visitor={visitor} action="/logout">
                    <Button class="btn-sm" label="Sign out" />
                  </Form>
                </div>
              )}
            </div>
            {visitor && (
              <nav class="tabs" aria-label="Kotharo">
                {TABS.map((tab) => (
                  <a href={tab.href} aria-current={tab.title === title ? "page" : undefined}>
                    <Icon name={tab.icon} />
                    {tab.title}
                  </a>
                ))}
              </nav>
            )}
          </header>
          <main id="content" class="stack">
            {children}
          </main>
        </body>
      </html>
    </>
  );
}

export function Heading({ title, children }: { title: string; children: Child }): Html {
  return (
    <div>
      <h1>{title}</h1>
      <p class="muted">{children}</p>
    </div>
  );
}

interface LiveProps {
  id: string;
  title: string;
  visitor: Visitor;
  /** What it shows is about to change, so it is fetched again more often. */
  isBusy: boolean;
  children: Child;
}

/** A page that the script keeps current as a whole. */
export function LivePage({ id, title, visitor, isBusy, children }: LiveProps): Html {
  return (
    <Layout title={title} visitor={visitor} refresh={isBusy}>
      <LiveStatus />
      <div id={id} class="stack" data-live>
        {children}
        {isBusy && <span data-live-soon hidden />}
      </div>
    </Layout>
  );
}
