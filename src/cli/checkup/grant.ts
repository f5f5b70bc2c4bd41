import { readFileSync } from "node:fs";
import { parse } from "yaml";
import type { AppAccess } from "../../github/installations.ts";

const ACCESS = ["read", "write", "admin"];

export function neededGrant(): AppAccess {
  const manifest = parse(readFileSync(new URL("../../../app.yml", import.meta.url), "utf8"));
  return { permissions: manifest.default_permissions, events: manifest.default_events };
}

export function lacking(needed: AppAccess, given: AppAccess): string[] {
  const permissions = Object.entries(needed.permissions)
    .filter(([name, access]) => ACCESS.indexOf(given.permissions[name] ?? "") < ACCESS.indexOf(access ?? ""))
    .map(([name, access]) => `the permission ${name} (${access})`);
  const events = needed.events.filter((name) => !given.events.includes(name)).map((name) => `the event ${name}`);
  return [...permissions, ...events];
}

/** A personal account has no members or teams, so GitHub grants it nothing about them. */
export function forPerson({ permissions, events }: AppAccess): AppAccess {
  const orgOnly = ["member", "membership", "organization", "team"];
  const { members: _, ...rest } = permissions;
  return { permissions: rest, events: events.filter((name) => !orgOnly.includes(name)) };
}
