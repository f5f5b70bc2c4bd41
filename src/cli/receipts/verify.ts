import { readFileSync, statSync } from "node:fs";
import type { z } from "zod";
import { plainText } from "../../core/cards/plain-text.ts";
import { jsonOrUndefined } from "../../core/json.ts";
import { type ExportedKey, KeyFile, Receipt } from "../../core/receipts/receipt.ts";
import { type Expected, verifyReceipt } from "../../core/receipts/verify.ts";
import { oneLine } from "../../core/text.ts";

export interface VerifyFlags extends Expected {
  keys: string;
  json?: boolean;
}

const LARGEST_FILE_MIB = 64;

export async function verify(file: string, { keys, json, ...expected }: VerifyFlags): Promise<void> {
  const commit = expected.commit?.trim();
  // A prefix is short enough for someone to make another commit that has it.
  if (commit !== undefined && !/^([\da-f]{40}|[\da-f]{64})$/i.test(commit))
    throw new Error("Give --commit a full SHA, as git rev-parse prints it.");
  const receipt = readJsonFile(file, Receipt, "a receipt");
  const keyFile = readJsonFile(keys, KeyFile, "the output of kotharo passkeys export");
  const result = await verifyReceipt(receipt, keyFile, { ...expected, commit });
  if ("why" in result) {
    if (json) console.log(JSON.stringify({ valid: false, ...result }));
    throw new Error(`The receipt is not valid: ${result.why}.`);
  }
  if (json) console.log(JSON.stringify({ valid: true, statement: receipt.statement, ...result }));
  else for (const line of describe(receipt, result.key)) console.log(oneLine(line, 2000));
}

function describe({ statement }: Receipt, key: ExportedKey): string[] {
  const { approver, title, items, at, url } = statement.predicate;
  const [{ name, digest }] = statement.subject;
  // Whoever signs a statement can put any login in it. Only the key file says whose passkey this is.
  const alias = approver.login === key.login ? "" : `, whom the statement calls ${approver.login}`;
  return [
    `Valid: ${key.login} (account ${key.userId}${alias}) said yes, asked to ${plainText(title)}.`,
    `Repo:    ${name}`,
    `Commit:  ${digest.gitCommit ?? "none"}`,
    ...items.map(({ id, text }) => `Covers:  ${id}: ${plainText(text)}`),
    `Dated:   ${at}, by the server's clock`,
    `Passkey: "${key.name}", added ${key.addedAt}${key.removedAt ? `, removed ${key.removedAt}` : ""}`,
    `Request: ${url}`,
  ];
}

function readJsonFile<T>(file: string, schema: z.ZodType<T>, what: string): T {
  const refusal = (why: string): Error => new Error(`${file} is not ${what}: ${why}.`);
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw refusal("there is no such file");
  if (stats.size > LARGEST_FILE_MIB * 2 ** 20) throw refusal(`it is larger than ${LARGEST_FILE_MIB} MiB`);
  const bytes = readFileSync(file);
  // Windows PowerShell's `>` writes UTF-16. The decoder drops a byte order mark.
  const text = new TextDecoder(bytes[0] === 0xff ? "utf-16le" : "utf-8").decode(bytes);
  const data = jsonOrUndefined(text);
  if (data === undefined) throw refusal("it is not JSON");
  const parsed = schema.safeParse(data);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw refusal(`${issue?.path.join(".") || "at its top"}: ${issue?.message}`);
}
