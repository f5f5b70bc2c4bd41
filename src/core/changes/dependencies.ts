import { isTable } from "../policy/diagnostics.ts";
import type { FileContent } from "../policy/policy.ts";
import { FORMATS, type ManifestEntry, type ManifestFormat, manifestEntries } from "./manifests.ts";
import { referenceFormatOf } from "./references.ts";

/** Without `from` the package is added; without `to`, removed. */
export interface PackageChange {
  name: string;
  from?: string;
  to?: string;
}

const MAX_MANIFEST_LENGTH = 1024 * 1024;

export function isReadableManifest(path: string): boolean {
  return formatOf(path) !== undefined;
}

/** None means that no dependency field changed. "unknown" counts as a change that cannot be named in full. */
export function packageChanges(path: string, before: FileContent, after: FileContent): PackageChange[] | "unknown" {
  const format = formatOf(path);
  const old = format && read(format, before);
  const now = format && read(format, after);
  if (!old || !now) return "unknown";

  const changes = new Map<string, PackageChange>();
  for (const key of new Set([...now.keys(), ...old.keys()])) {
    const [from, to] = [old.get(key), now.get(key)];
    if (from?.text === to?.text) continue;
    const name = (to ?? from)?.name;
    if (name === undefined) return "unknown";
    // A package that moves from one field to another is one change.
    changes.set(name, { name, ...(from && { from: from.text }), ...(to && { to: to.text }), ...changes.get(name) });
  }
  return [...changes.values()].sort((a, b) => a.name.localeCompare(b.name, "en"));
}

function formatOf(path: string): ManifestFormat | undefined {
  return FORMATS.get(path.slice(path.lastIndexOf("/") + 1).toLowerCase()) ?? referenceFormatOf(path);
}

function read(format: ManifestFormat, content: FileContent): Map<string, { name?: string; text: string }> | undefined {
  if (content.kind === "absent") return new Map();
  if (content.kind === "unusable" || content.text.length > MAX_MANIFEST_LENGTH) return undefined;
  try {
    const document = format.parse(content.text.replace(/^\uFEFF/, ""));
    if (!isTable(document)) return undefined;
    const found = new Map<string, { name?: string; text: string }>();
    for (const { place, name, spec } of manifestEntries(format, document)) {
      const key = JSON.stringify([place, name]);
      // Python may list one package several times, under different markers.
      const earlier = found.get(key);
      found.set(key, { name, text: earlier ? `${earlier.text} | ${specText(spec)}` : specText(spec) });
    }
    return found;
  } catch {
    return undefined;
  }
}

function specText(spec: ManifestEntry["spec"]): string {
  if (typeof spec === "string") return spec || "*";
  return JSON.stringify(spec, (_, value: unknown) =>
    isTable(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value,
  );
}
