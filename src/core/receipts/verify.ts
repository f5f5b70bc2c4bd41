import { verifyAuthenticationResponse } from "@simplewebauthn/server";
import { oneLine } from "../text.ts";
import type { ExportedKey, KeyFile, Receipt } from "./receipt.ts";
import { challengeOf, hashOf } from "./statement.ts";

/** What the reader needs the receipt to be for. */
export interface Expected {
  /** A full SHA. */
  commit?: string;
  /** `owner/name`. */
  repo?: string;
  /** The id of an item, such as `merge`. */
  item?: string;
}

export type ReceiptCheck = { key: ExportedKey } | { why: string };

/** Gives the exported key that signed the receipt's statement, or why the receipt proves nothing. Reads no clock. */
export async function verifyReceipt(receipt: Receipt, { keys }: KeyFile, expected: Expected): Promise<ReceiptCheck> {
  const { approver, at } = receipt.statement.predicate;
  // Only the exported key says whose passkey this is. Anyone can write a receipt with a key of their own.
  const own = keys.filter(
    ({ id, publicKey, userId }) =>
      id === receipt.key.id && publicKey === receipt.key.publicKey && userId === approver.id,
  );
  if (own.length === 0)
    return { why: `the key file does not list its passkey for ${oneLine(approver.login)} (account ${approver.id})` };
  const why = (await whyNotSigned(receipt)) ?? whyNotExpected(receipt, expected);
  if (why) return { why };
  const key = own.find(({ removedAt }) => removedAt === null || Date.parse(at) <= Date.parse(removedAt));
  return key ? { key } : { why: "it is dated after its passkey was removed" };
}

async function whyNotSigned({ statement, signedWith, assertion, key }: Receipt): Promise<string | undefined> {
  const challenge = challengeOf([hashOf(statement), ...signedWith]).toString("base64url");
  const { origin, hostname } = new URL(statement.predicate.url);
  let isOtherStatement = false;
  try {
    const { verified } = await verifyAuthenticationResponse({
      response: { id: key.id, rawId: key.id, type: "public-key", clientExtensionResults: {}, response: assertion },
      credential: { id: key.id, publicKey: Buffer.from(key.publicKey, "base64url"), counter: 0 },
      expectedChallenge(signed) {
        isOtherStatement = signed !== challenge;
        return !isOtherStatement;
      },
      expectedOrigin: origin,
      expectedRPID: hostname,
      requireUserVerification: true,
    });
    return verified ? undefined : "its signature is not that passkey's";
  } catch (error) {
    if (isOtherStatement) return "its statement is not the one that was signed";
    return `its assertion is not valid (${oneLine((error as Error).message, 200)})`;
  }
}

function whyNotExpected({ statement }: Receipt, { commit, repo, item }: Expected): string | undefined {
  const [{ name, digest }] = statement.subject;
  const ids = statement.predicate.items.map(({ id }) => id);
  if (commit !== undefined && commit.toLowerCase() !== digest.gitCommit)
    return `it is for ${digest.gitCommit ? `the commit ${digest.gitCommit}` : "no commit"}, and not for ${commit}`;
  if (repo !== undefined && repo.toLowerCase() !== name.toLowerCase()) return `it is for ${name}, and not for ${repo}`;
  if (item !== undefined && !ids.includes(item.toLowerCase())) return `it covers ${ids.join(", ")}, and not ${item}`;
  return undefined;
}
