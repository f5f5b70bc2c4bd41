import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import type { Visitor } from "../context.ts";
import { type Html, Icon, type IconName } from "./parts.tsx";

interface FormProps {
  visitor: Visitor;
  action: string;
  hidden?: Record<string, string | undefined>;
  /** A passkey signs before the form is sent. */
  signed?: boolean;
  children: Child;
}

export function Form({ visitor, action, hidden, signed, children }: FormProps): Html {
  const fields = Object.entries({ csrf: visitor.csrf, ...hidden, assertion: signed ? "" : undefined });
  return (
    <form class="stack tight" method="post" action={action} data-challenge={signed ? `${action}/challenge` : undefined}>
      {fields.map(([name, value]) => value !== undefined && <input type="hidden" name={name} value={value} />)}
      {children}
      {signed && <p class="small" role="alert" />}
    </form>
  );
}

/** A form that narrows a list. After Back it shows what the rows were chosen by, and not what was typed last. */
export function FilterForm(props: { action: string; class: string; children: Child }): Html {
  return <form {...props} autocomplete="off" data-filter />;
}

/** A labelled input. Its other props are the input's attributes. */
export function TextField({ label, ...input }: { label: Child } & JSX.IntrinsicElements["input"]): Html {
  return (
    <label class="field">
      {label}
      <input class="form-control" {...input} />
    </label>
  );
}

/** Narrows a list of repos by name. `children` are further fields. */
export function RepoFilter(props: { action: string; q: string; label?: string; children?: Child }): Html {
  const { action, q, label = "Filter", children } = props;
  return (
    <FilterForm class="cluster" action={action}>
      <input
        class="form-control grow"
        type="search"
        name="q"
        value={q}
        placeholder="Find a repo"
        aria-label="Find a repo"
      />
      {children}
      <Button label={label} />
    </FilterForm>
  );
}

type ButtonProps = { label: string; icon?: IconName } & JSX.IntrinsicElements["button"];

/** Sends its form. `class` is added to Primer's `btn`, and other props are the button's attributes. */
export function Button({ label, icon, class: look, ...attributes }: ButtonProps): Html {
  return (
    <button type="submit" class={look ? `btn ${look}` : "btn"} {...attributes}>
      {icon && <Icon name={icon} />}
      {label}
    </button>
  );
}

export function LinkButton({ label, class: look, ...link }: { label: string } & JSX.IntrinsicElements["a"]): Html {
  return (
    <a class={look ? `btn ${look}` : "btn"} {...link}>
      {label}
    </a>
  );
}

export interface Paging {
  first?: string;
  next?: string;
}

export function Pager({ first, next }: Paging): Html | null {
  if (!first && !next) return null;
  return (
    <nav class="cluster paging" aria-label="Pages">
      {first && <LinkButton href={first} label="First page" />}
      {next && <LinkButton href={next} rel="next" label="Next page" />}
    </nav>
  );
}
