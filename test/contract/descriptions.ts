import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv, type ErrorObject } from "ajv";
import { ROOT } from "../sandbox/app/build.ts";
import type { Json } from "../scenarios/harness/http.ts";

const VERSIONS = { openapi: "24.0.0", "openapi-webhooks": "12.1.0" };

/** One of GitHub's published OpenAPI descriptions. */
export class Description {
  readonly root: Json;
  private readonly ajv: Ajv;

  /** They take 400 MB, so they are installed on first use and not by `npm ci`. */
  constructor(name: keyof typeof VERSIONS) {
    const prefix = join(ROOT, ".cache", `${name}-${VERSIONS[name]}`);
    const file = join(prefix, "node_modules/@octokit", name, "generated/api.github.com.json");
    if (!existsSync(file)) {
      const flags = ["--prefix", prefix, "--no-save", "--no-audit", "--no-fund", "--ignore-scripts"];
      execFileSync("npm", ["install", ...flags, `@octokit/${name}@${VERSIONS[name]}`]);
    }
    this.root = JSON.parse(readFileSync(file, "utf8"), toJsonSchema);
    this.ajv = new Ajv({
      strict: false,
      allErrors: true,
      verbose: true,
      validateFormats: false,
      validateSchema: false,
      inlineRefs: false,
    });
    this.ajv.addSchema({ components: { schemas: this.root.components.schemas } }, "github");
  }

  resolve(node: Json): Json {
    const path: string[] | undefined = node?.$ref?.split("/").slice(1);
    return path ? path.reduce((parent, name) => parent[name], this.root) : node;
  }

  problems(schema: Json, value: unknown): string[] {
    const validate = this.ajv.compile(schema);
    return validate(value) ? [] : (validate.errors ?? []).filter(({ keyword }) => keyword !== "if").map(describe);
  }
}

/** OpenAPI's `nullable` also stands beside `enum` and `oneOf`, and the choices of a `oneOf` there often overlap. */
function toJsonSchema(_: string, node: Json): Json {
  if (typeof node?.$ref === "string" && node.$ref.startsWith("#/components/schemas/")) node.$ref = `github${node.$ref}`;
  if (Array.isArray(node?.oneOf) && !node.anyOf)
    return toJsonSchema(_, { ...node, oneOf: undefined, anyOf: node.oneOf });
  if (typeof node?.nullable !== "boolean") return node;
  const { nullable, ...schema } = node;
  return nullable ? { if: { type: "null" }, else: schema } : schema;
}

function describe({ instancePath, keyword, message, params, data }: ErrorObject): string {
  const what = keyword === "enum" ? `may not be ${data}` : `${message} ${params.additionalProperty ?? ""}`;
  return `${instancePath.replace(/\/\d+/g, "/*")} ${what}`.trim();
}
