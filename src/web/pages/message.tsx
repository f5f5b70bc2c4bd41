import type { Visitor } from "../context.ts";
import { LinkButton } from "./controls.tsx";
import { Layout } from "./layout.tsx";
import { type Html, Icon } from "./parts.tsx";

const TITLES: Record<number, string> = {
  401: "Not signed in",
  404: "Not found",
  410: "No longer valid",
  429: "Too many tries",
  502: "GitHub is not answering",
  503: "Not available",
};

export function WelcomePage(): Html {
  return (
    <Layout title="Sign in">
      <div class="blank">
        <Icon name="yes" />
        <h1>See what waits for your yes</h1>
        <p class="muted">Kotharo holds merges, force-pushes, deletions and deployments until a human approves them.</p>
        <LinkButton class="btn-primary" href="/login" label="Sign in with GitHub" />
      </div>
    </Layout>
  );
}

export interface WayOn {
  text: string;
  href: string;
}

interface Problem {
  status: number;
  message: string;
  visitor: Visitor | undefined;
  /** The likeliest first. */
  ways: WayOn[];
}

export function ProblemPage({ status, message, visitor, ways }: Problem): Html {
  const title = TITLES[status] ?? "That was refused";
  return (
    <Layout title={title} visitor={status === 401 ? undefined : visitor}>
      <div class="blank">
        <Icon name={status === 404 ? "void" : "alert"} />
        <h1>{title}</h1>
        <p class="muted">{message}</p>
        <div class="cluster">
          {ways.map(({ text, href }, index) => (
            <a class={index === 0 ? "btn btn-primary" : "btn"} href={href}>
              {text}
            </a>
          ))}
        </div>
      </div>
    </Layout>
  );
}
