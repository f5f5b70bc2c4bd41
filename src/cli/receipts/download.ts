import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findServer } from "../../agent/credentials.ts";
import { callApi } from "../../agent/http.ts";
import { fileNameOf, fileTextOf, type Receipt, ReceiptList } from "../../core/receipts/receipt.ts";

export interface DownloadFlags {
  dir: string;
  database?: boolean;
}

export async function download(typed: string, { dir, database }: DownloadFlags): Promise<void> {
  const id = typed.trim().toLowerCase();
  if (!/^[\da-f]{1,40}$/.test(id))
    throw new Error("That is not a request's id, which is the end of its page's address.");
  const receipts = await (database ? fromDatabase(id) : fromServer(id));
  if (receipts.length === 0) throw new Error(`Request ${id} has no receipt. Only a yes with a passkey has one.`);
  mkdirSync(dir, { recursive: true });
  for (const receipt of receipts) {
    const file = join(dir, fileNameOf(receipt));
    writeFileSync(file, fileTextOf(receipt));
    console.log(file);
  }
}

async function fromServer(id: string): Promise<Receipt[]> {
  const server = findServer(process.env);
  if (!server)
    throw new Error("This machine has no agent key. Run kotharo login <url>, or on the server add --database.");
  const call = { method: "GET", path: `/requests/${id}/receipts`, key: server.key, timeoutMs: 30_000 } as const;
  return (await callApi(server.url, call, ReceiptList)).receipts;
}

async function fromDatabase(id: string): Promise<Receipt[]> {
  const { withStore } = await import("../../service/storage.ts");
  const { findReceipts } = await import("../../store/receipts.ts");
  const { findRequest } = await import("../../store/requests.ts");
  return withStore(async ({ db }) => {
    if (!(await findRequest(db, id))) throw new Error(`There is no request ${id}. kotharo audit lists their ids.`);
    return (await findReceipts(db, id)).map(({ receipt }) => receipt);
  });
}
