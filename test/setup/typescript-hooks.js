import { fileURLToPath } from "node:url";
import { transformFileSync } from "@swc/core";

const JSC = { target: "es2023", transform: { react: { runtime: "automatic", importSource: "hono/jsx" } } };

/** Lets Node import TypeScript. tsx does too, but loads more slowly and makes slower code. */
export function load(url, context, nextLoad) {
  if (!/\.tsx?(\?|$)/.test(url)) return nextLoad(url, context);
  const { code } = transformFileSync(fileURLToPath(url), {
    jsc: JSC,
    sourceMaps: "inline",
    inlineSourcesContent: false,
  });
  return { format: "module", source: code, shortCircuit: true };
}
