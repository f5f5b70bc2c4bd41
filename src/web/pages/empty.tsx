import type { Child } from "hono/jsx";
import { list } from "../../core/text.ts";
import { type Access, hasRoleSomewhere } from "../access.ts";
import { Blank, Flash, type Html, type IconName } from "./parts.tsx";

interface Props {
  access: Access;
  /** The role that someone needs in a repo for this list to hold anything of it. */
  needs: "read" | "write";
  icon: IconName;
  /** With `children`: what to say when the visitor's access is not the cause. */
  title: string;
  children: Child;
}

/** Stands in for a list without rows, and gives the real reason. */
export function Empty({ access, needs, icon, title, children }: Props): Html {
  if (hasRoleSomewhere(access, needs)) return <Blank {...{ icon, title }}>{children}</Blank>;
  if (access.suspended.length > 0) {
    return (
      <Blank icon="void" title="Nothing can be shown">
        This page fills again when the app is no longer suspended.
      </Blank>
    );
  }
  return access.roles.size > 0 ? (
    <Blank icon="void" title="You can read, but not answer">
      Answering takes write access, which you have in none of Kotharo's repos. The <a href="/ledger">Ledger</a> shows
      what happens in them.
    </Blank>
  ) : (
    <Blank icon="void" title="You have access to none of Kotharo's repos">
      Ask an admin to add this GitHub account to a repo that has the app, or sign in with another account.
    </Blank>
  );
}

/** Every list starts with this, since it leaves out the repos of a suspended installation. */
export function Suspended({ access: { suspended } }: { access: Access }): Html | null {
  if (suspended.length === 0) return null;
  return (
    <div id="suspended">
      <Flash tone="danger" icon="alert">
        <strong>Kotharo is suspended in {list(suspended)}.</strong> It takes no answers and notices no breaches there,
        and this page leaves those repos out. Its rulesets stay in place. An owner can unsuspend it on GitHub, in the
        settings of the installed app.
      </Flash>
    </div>
  );
}
