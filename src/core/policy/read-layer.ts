import { parse, TomlError } from "smol-toml";
import { diagnosticsOfIssue, diagnosticsOfNames, diagnosticsOfRules } from "./diagnostics.ts";
import { MAX_SETTINGS_BYTES } from "./files.ts";
import { globCounter, TOO_MANY_GLOBS } from "./glob-limits.ts";
import { MAX_LINKS, MAX_STEPS } from "./links.ts";
import { type Block, settingsBlocks } from "./markdown-blocks.ts";
import { memo } from "./memo.ts";
import type { Problem, SettingsFile, Unusable } from "./policy.ts";
import { type ParsedSettings, settingsSchema } from "./schema.ts";
import { lineFinder, type Path } from "./toml-lines.ts";

/** One valid TOML document: a whole file, or one block of a CLAUDE.md. */
export interface SettingsDocument {
  settings: ParsedSettings;
  lineOf(path: Path): number;
}

export interface LayerReading {
  parts: SettingsDocument[];
  problems: Problem[];
}

const MAX_PROBLEMS = 50;
const MAX_BLOCKS = 20;
const MAX_DEPTH = 32;

const UNUSABLE: Record<Unusable, string> = {
  symlink: "This file, or its folder, is a symlink that could not be followed. Replace it with a real one.",
  "link-absolute": "This file is behind a symlink to an absolute path. Make the link relative, inside the repo.",
  "link-outside": "This file is behind a symlink that leaves the repo. Point it at a file in the repo.",
  "link-loop": `This file is behind symlinks that loop, or pass over ${MAX_LINKS} links or ${MAX_STEPS} folders. Link straight to the file.`,
  "link-broken":
    "This file is behind a symlink to something that the repo does not have. Add that, or remove the link.",
  submodule: "This file is in a submodule, which is not read. Keep it in this repo.",
  directory: "This is a directory. Replace it with a file.",
  "too-large": `This file is over ${MAX_SETTINGS_BYTES / 1024} KiB. Make it smaller.`,
  binary: "This file is not UTF-8 text. Save it as UTF-8.",
};

/** What is wrong with a file by itself. The policy adds warnings about values that other layers overrule. */
export function problemsOf(file: SettingsFile): Problem[] {
  return readLayer(file).problems;
}

export function hasError(problems: Problem[]): boolean {
  return problems.some(({ severity }) => severity === "error");
}

const readings = memo<LayerReading>(64);

export function readLayer({ layer, file, content }: SettingsFile): LayerReading {
  if (content.kind === "absent") return { parts: [], problems: [] };
  if (content.kind === "unusable") return refusal(file, 1, UNUSABLE[content.why]);
  if (Buffer.byteLength(content.text) > MAX_SETTINGS_BYTES) return refusal(file, 1, UNUSABLE["too-large"]);
  if (content.text.includes("\0")) return refusal(file, 1, UNUSABLE.binary);

  return readings(`${layer}\0${file}\0${content.text}`, () => {
    const text = content.text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
    const blocks = layer === "claude-md" ? settingsBlocks(text) : [{ toml: text, offset: 0 }];
    const extra = blocks[MAX_BLOCKS];
    if (extra) return refusal(file, extra.offset, `This file has over ${MAX_BLOCKS} settings blocks. Join them.`);
    const globsFit = globCounter();
    const read = blocks.map((block) => readBlock(file, block, globsFit));
    const problems = read.flatMap((each) => each.problems);
    // Errors first, so that cutting the list at `MAX_PROBLEMS` never hides that the file is broken.
    problems.sort((a, b) => a.severity.localeCompare(b.severity) || a.line - b.line);
    return { parts: read.flatMap(({ parts }) => parts), problems: problems.slice(0, MAX_PROBLEMS) };
  });
}

function readBlock(file: string, { toml, offset }: Block, globsFit: ReturnType<typeof globCounter>): LayerReading {
  let document: Record<string, unknown>;
  try {
    document = parse(toml, { maxDepth: MAX_DEPTH, integersAsBigInt: "asNeeded" });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    return refusal(file, offset + error.line, syntaxMessage(error, toml.split("\n")[error.line - 1] ?? ""));
  }
  if (!globsFit(document)) return refusal(file, offset + 1, TOO_MANY_GLOBS);
  const find = lineFinder(toml);
  const lineOf = (path: Path): number => offset + find(path);
  const result = settingsSchema.safeParse(document);
  const diagnostics = [
    ...diagnosticsOfNames(document),
    ...(result.success ? diagnosticsOfRules(result.data) : result.error.issues.flatMap(diagnosticsOfIssue)),
  ];
  return {
    parts: result.success ? [{ settings: result.data, lineOf }] : [],
    problems: diagnostics.map(({ severity, path, message }) => ({ severity, file, line: lineOf(path), message })),
  };
}

function syntaxMessage(error: TomlError, line: string): string {
  const cause = error.message.split("\n")[0]?.replace(/^Invalid TOML document: /, "");
  return `This is not valid TOML (${cause}). ${syntaxRemedy(line)}`;
}

function syntaxRemedy(line: string): string {
  if (/[“”‘’]/.test(line)) return 'Replace the curly quotes with straight ones (").';
  if (/[^\S \t]|\u200B/.test(line)) return "Replace the non-breaking or invisible space with a plain one.";
  if (line.startsWith("```")) return "Remove the Markdown fence: it belongs only in CLAUDE.md.";
  if (/"[^"]*\\/.test(line)) return 'Separate folders with "/": in double quotes a backslash starts an escape.';
  if (/^\s*\[[\w.]+\]/.test(line))
    return "Write each table's name once, on a line of its own, with all its keys under it.";
  if (/^(<{7}|={7}|>{7})/.test(line)) return "Resolve the merge conflict.";
  return 'Write each key once, as in level = "guided", with text in quotes.';
}

function refusal(file: string, line: number, message: string): LayerReading {
  return { parts: [], problems: [{ severity: "error", file, line, message }] };
}
