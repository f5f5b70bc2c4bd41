import { parse } from "yaml";
import { type ManifestFormat, valuesAt } from "./manifests.ts";

// Files that are mostly about something else, and name images, actions or modules on a few of their lines.

/** The YAML parser is slow, and anyone can put these files in a pull request. A longer one counts as changed. */
const MAX_YAML_LENGTH = 100 * 1024;

const FROM = /^FROM(?: --\S+)* (\S+)(?: AS (\S+))?$/i;
const WORKFLOW = ["jobs.*.uses", "jobs.*.steps.*.uses", "jobs.*.container", "jobs.*.services.*"];

/** By the end of the path. */
const FORMATS: [RegExp, ManifestFormat][] = [
  [/(^|\/)\.github\/workflows\/[^/]+\.ya?ml$/i, referencesIn(yamlAt(WORKFLOW))],
  [/(^|\/)action\.ya?ml$/i, referencesIn(yamlAt(["runs.steps.*.uses", "runs.image"]))],
  [/(^|\/)((docker|podman)-)?compose([.-][^/]*)?\.ya?ml$/i, referencesIn(yamlAt(["services.*.image"]))],
  [/(^|\/)values([.-][^/]*)?\.ya?ml$/i, { parse: yaml, packages: [], others: ["image", "*.image", "*.*.image"] }],
  [/(^|\/)chart\.yaml$/i, { parse: yaml, packages: [], others: ["dependencies"] }],
  [
    /(^|\/)pubspec\.yaml$/i,
    { parse: yaml, packages: ["dependencies", "dev_dependencies", "dependency_overrides"], others: ["workspace"] },
  ],
  [/(\.tf|\.tofu|(^|\/)terragrunt\.hcl)$/i, { parse: terraformSources, packages: [], others: ["sources"] }],
  [/(^|[/.])(docker|container)file([.-][^/]*)?$/i, referencesIn(baseImages)],
];

export function referenceFormatOf(path: string): ManifestFormat | undefined {
  return FORMATS.find(([name]) => name.test(path))?.[1];
}

function yaml(text: string): unknown {
  if (text.length > MAX_YAML_LENGTH) throw new Error("The file is too long to read.");
  // The check for repeated keys takes quadratic time.
  return parse(text, { uniqueKeys: false, merge: true, logLevel: "error" }) ?? {};
}

/** Reads references such as `node:22` or `actions/checkout@v4` as packages. How often one is used does not matter. */
function referencesIn(read: (text: string) => string[]): ManifestFormat {
  const parseReferences = (text: string): unknown => {
    const versions = new Map<string, string>();
    for (const reference of [...new Set(read(text))].sort()) {
      // A colon before the last slash belongs to a registry's port.
      const colon = reference.indexOf(":", reference.lastIndexOf("/"));
      const end = Math.min(...[colon, reference.indexOf("@"), reference.length].filter((at) => at > 0));
      const [name, version] = [reference.slice(0, end), reference.slice(end + 1) || "*"];
      versions.set(name, versions.has(name) ? `${versions.get(name)} | ${version}` : version);
    }
    return { references: Object.fromEntries(versions) };
  };
  return { parse: parseReferences, packages: ["references"], others: [] };
}

function yamlAt(paths: string[]): (text: string) => string[] {
  return (text) => {
    const document = yaml(text);
    // A workflow's container is an image, or a table that has one.
    const values = paths.flatMap((path) => [...valuesAt(document, path), ...valuesAt(document, `${path}.image`)]);
    return values.filter((value) => typeof value === "string").filter((value) => !/^(\.\/|Dockerfile$)/.test(value));
  };
}

/** The images after `FROM`, and the build arguments that their names hold. */
function baseImages(dockerfile: string): string[] {
  const lines = dockerfile
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line !== "" && !line.startsWith("#"));
  const continued = /^#[ \t]*escape[ \t]*=[ \t]*`/im.test(dockerfile) ? "`\n" : "\\\n";
  const instructions = lines
    .join("\n")
    .replaceAll(continued, " ")
    .replace(/[^\S\n]+/g, " ")
    .split("\n");

  const images: string[] = [];
  const buildArguments: string[] = [];
  const stages = new Set(["scratch"]);
  for (const instruction of instructions) {
    const [, image, stage] = FROM.exec(instruction) ?? [];
    if (image && !stages.has(image.toLowerCase())) images.push(image);
    if (stage) stages.add(stage.toLowerCase());
    if (images.length === 0 && /^ARG /i.test(instruction)) buildArguments.push(instruction.replace("=", ":"));
  }
  return images.some((image) => image.includes("$")) ? [...images, ...buildArguments] : images;
}

/** Where modules and providers come from, and in which version. */
function terraformSources(text: string): unknown {
  const lines = text.split("\n").filter((line) => /\b(source|version)"?\s*[=:]/.test(line));
  const sources = lines
    .map((line) => line.replace(/\s/g, ""))
    .filter((line) => !/^(#|\/\/|source="\.\.?\/)/.test(line));
  return sources.length > 0 ? { sources } : {};
}
