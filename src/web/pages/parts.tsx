import { raw } from "hono/html";
import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import { micromark } from "micromark";
import { memo } from "../../core/policy/memo.ts";

export type Html = JSX.Element;
export type Tone = "success" | "attention" | "danger" | "accent" | "done" | "neutral";

const RING = "M1.5 8a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0-13 0";
const ICONS = {
  yes: `${RING}M5.3 8.2l1.9 1.9 3.5-3.9`,
  no: `${RING}M5.8 5.8l4.4 4.4m0-4.4l-4.4 4.4`,
  waiting: `${RING}M8 4.8V8l2.2 1.4`,
  void: `${RING}M3.5 12.5l9-9`,
  info: `${RING}M8 7.5V11M8 5v.1`,
  alert: "M8 2l6.5 11.5h-13zM8 6.5V9M8 11.2v.1",
  key: "M7 5.5a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0M8 8l-6 6m1.5-1.5L5 14m.5-3.5L7 12",
  bell: "M2.5 11.5L4 9V6a4 4 0 0 1 8 0v3l1.5 2.5zM6.8 14h2.4",
  inbox: "M1.8 9l2-6h8.4l2 6v4H1.8zm0 0h3.7l1 2h3l1-2h3.7",
  repo: "M3 12.5v-9A1.5 1.5 0 0 1 4.5 2H13v12H4.5a1.5 1.5 0 0 1 0-3H13",
  ledger: "M6 4h8M6 8h8M6 12h8M2.5 4h.1M2.5 8h.1M2.5 12h.1",
};
export type IconName = keyof typeof ICONS;

/** An icon with a `label` is read aloud; one without is decoration. */
export function Icon({ name, tone, label }: { name: IconName; tone?: Tone; label?: string }): Html {
  return (
    <svg
      class={tone ? `icon toned ${tone}` : "icon"}
      viewBox="0 0 16 16"
      role="img"
      aria-label={label}
      aria-hidden={label ? undefined : "true"}
    >
      <path d={ICONS[name]} />
    </svg>
  );
}

/** Raw HTML and dangerous links are off by default in micromark. */
export function Markdown({ text }: { text: string }): Html {
  return <div class="markdown-body">{raw(micromark(text))}</div>;
}

const BLOCKS = ["blockQuote", "codeFenced", "codeIndented", "headingAtx", "list", "setextUnderline", "thematicBreak"];

/** A live list draws the same lines again and again, and parsing them is most of its time. */
const recentLines = memo<{ html: string }>(2000);

/** One line of Markdown, without a paragraph around it. */
export function Inline({ text }: { text: string }): Html {
  const { html } = recentLines(text, () => ({
    html: micromark(text.replace(/\s*\n\s*/g, " "), { extensions: [{ disable: { null: BLOCKS } }] }),
  }));
  return <>{raw(html.replace(/^<p>|<\/p>$/g, ""))}</>;
}

/** One line of Markdown as a paragraph. */
export function Paragraph({ text, ...attributes }: { text: string; class?: string }): Html {
  return (
    <p {...attributes}>
      <Inline text={text} />
    </p>
  );
}

/** The small line under a row's text: those of `facts` that are there, with dots between them. */
export function Facts({ facts }: { facts: Child[] }): Html {
  return <p class="muted small">{facts.filter(Boolean).map((fact, index) => [index > 0 && " · ", fact])}</p>;
}

export function Label({ tone, children }: { tone: Tone; children: Child }): Html {
  return <span class={`label ${tone}`}>{children}</span>;
}

export function Flash({ tone, icon, children }: { tone: Tone; icon: IconName; children: Child }): Html {
  return (
    <div class={`flash ${tone}`} role="status">
      <Icon name={icon} tone={tone} />
      <div class="grow">{children}</div>
    </div>
  );
}

export function Box({ title, children }: { title: Child; children: Child }): Html {
  return (
    <section class="box">
      <h2 class="box-head">{title}</h2>
      {children}
    </section>
  );
}

/** A box with padding around its content. `stacked` also puts gaps between its children. */
export function Panel({ title, stacked, children }: { title: string; stacked?: boolean; children: Child }): Html {
  return (
    <Box title={title}>
      <div class={stacked ? "box-body stack tight" : "box-body"}>{children}</div>
    </Box>
  );
}

/** A box whose children are the rows of a list. */
export function ListBox({ title, children }: { title: string; children: Child }): Html {
  return (
    <Box title={title}>
      <ul class="rows">{children}</ul>
    </Box>
  );
}

export function IconRow({ icon, tone, children }: { icon: IconName; tone: Tone; children: Child }): Html {
  return (
    <li class="row">
      <Icon name={icon} tone={tone} />
      <div class="grow">{children}</div>
    </li>
  );
}

export function Folded({ title, open, children }: { title: Child; open: boolean; children: Child }): Html {
  return (
    <details class="box" open={open}>
      <summary class="box-head">{title}</summary>
      {children}
    </details>
  );
}

export function Blank({ icon, title, children }: { icon: IconName; title: string; children: Child }): Html {
  return (
    <div class="blank">
      <Icon name={icon} />
      <h2>{title}</h2>
      <p class="muted">{children}</p>
    </div>
  );
}

/** Makes the script keep this page's `data-live` parts current. It says here when it cannot, or has dropped a tick. */
export function LiveStatus(): Html {
  return <p class="live-status attention" role="status" data-live-status />;
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
