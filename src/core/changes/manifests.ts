import { parse } from "smol-toml";
import { isTable } from "../policy/diagnostics.ts";

/** One place in a manifest that decides what is installed. Without a `name` it is no single package. */
export interface ManifestEntry {
  place: string;
  name?: string;
  spec: unknown;
}

export interface ManifestFormat {
  parse(text: string): unknown;
  /** Dotted paths of the tables and lists that name packages. `*` is any key. */
  packages: string[];
  /** Other fields that change what is installed, or from where. */
  others: string[];
}

const toml = (text: string): unknown => parse(text, { maxDepth: 32 });
const CARGO = ["dependencies", "dev-dependencies", "build-dependencies", "dev_dependencies", "build_dependencies"];

/** By file name, in lower case. */
export const FORMATS = new Map<string, ManifestFormat>(
  Object.entries({
    "package.json": {
      parse: JSON.parse,
      packages: ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"],
      others: [
        ...["overrides", "resolutions", "pnpm", "workspaces", "catalog", "catalogs", "packageManager"],
        ...["bundleDependencies", "bundledDependencies", "trustedDependencies", "patchedDependencies"],
        ...["dependenciesMeta", "peerDependenciesMeta"],
      ],
    },
    "deno.json": {
      parse: JSON.parse,
      packages: ["imports"],
      others: ["scopes", "importMap", "workspace", "links", "patch", "lock", "vendor", "allowScripts"],
    },
    "composer.json": {
      parse: JSON.parse,
      packages: ["require", "require-dev"],
      others: ["repositories", "replace", "provide", "conflict", "minimum-stability", "config.allow-plugins"],
    },
    "cargo.toml": {
      parse: toml,
      packages: [...CARGO, ...CARGO.map((table) => `target.*.${table}`), "workspace.dependencies", "patch.*"],
      others: ["replace", "features", "workspace.members"],
    },
    "pyproject.toml": {
      parse: toml,
      packages: [
        ...["project.dependencies", "project.optional-dependencies.*", "dependency-groups.*", "build-system.requires"],
        ...["tool.poetry.dependencies", "tool.poetry.dev-dependencies", "tool.poetry.group.*.dependencies"],
        ...["tool.pdm.dev-dependencies.*", "tool.hatch.envs.*.dependencies", "tool.hatch.envs.*.extra-dependencies"],
      ],
      others: [
        ...["project.dynamic", "tool.setuptools.dynamic", "tool.poetry.source", "tool.poetry.requires-plugins"],
        ...["tool.uv", "tool.pdm.source", "tool.pdm.resolution", "tool.pixi", "tool.rye"],
      ],
    },
    // Any table of a Pipfile may be a category of packages.
    pipfile: { parse: toml, packages: ["*"], others: [] },
  }),
);

export function manifestEntries(format: ManifestFormat, document: unknown): ManifestEntry[] {
  const at = (path: string): ManifestEntry[] => find({ place: "", spec: document }, path.split("."));
  return [...format.packages.flatMap(at).flatMap(packagesIn), ...format.others.flatMap(at)];
}

/** The values at a dotted path. `*` is any key, or any item of a list. */
export function valuesAt(document: unknown, path: string): unknown[] {
  return find({ place: "", spec: document }, path.split(".")).map(({ spec }) => spec);
}

function find(from: ManifestEntry, [key, ...rest]: string[]): ManifestEntry[] {
  if (key === undefined) return [from];
  if (typeof from.spec !== "object" || from.spec === null) return [];
  return Object.entries(from.spec)
    .filter(([name]) => key === "*" || name === key)
    .flatMap(([name, spec]) => find({ place: `${from.place}/${name}`, spec }, rest));
}

function packagesIn({ place, spec }: ManifestEntry): ManifestEntry[] {
  if (/^\/(scripts|requires|pipenv)$/.test(place)) return [];
  if (isTable(spec)) return Object.entries(spec).map(([name, value]) => ({ place, name, spec: value }));
  if (!Array.isArray(spec)) return [{ place, spec }];
  return spec.map((requirement: unknown) => {
    // Python's form: a name, then extras, versions and markers.
    const [, name, rest] = (typeof requirement === "string" && /^\s*(\w[\w.-]*)(.*)$/s.exec(requirement)) || [];
    return name ? { place, name, spec: rest?.trim() || "*" } : { place, spec: requirement };
  });
}
