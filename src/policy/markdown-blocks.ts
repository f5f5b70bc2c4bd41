import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";

export interface Block {
  toml: string;
  /** How many lines of the file come before it. */
  offset: number;
}

// Inline markup cannot hold a fence, and some of it takes quadratic time to parse.
const INLINE = ["attention", "autolink", "codeText", "htmlText", "labelStartImage", "labelStartLink", "labelEnd"];

/** The fenced `toml kotharo` blocks of a Markdown file. One that is quoted in another fence or commented out is none. */
export function settingsBlocks(markdown: string): Block[] {
  if (!/toml[ \t]+kotharo/i.test(markdown)) return [];
  const blocks: Block[] = [];
  const nodes: Nodes[] = [fromMarkdown(markdown, { extensions: [{ disable: { null: INLINE } }] })];
  for (const node of nodes) {
    if ("children" in node) for (const child of node.children) nodes.push(child);
    if (node.type === "code" && /^toml kotharo(\s|$)/i.test(`${node.lang} ${node.meta}`)) {
      blocks.push({ toml: node.value, offset: node.position?.start.line ?? 0 });
    }
  }
  return blocks.sort((a, b) => a.offset - b.offset);
}
