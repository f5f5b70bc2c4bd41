import type { Account } from "../model/types.ts";
import { accountNodeId } from "../shapes/accounts.ts";

/** GraphQL gives a bot's login without `[bot]`. */
export function actorNode(account: Account | undefined): object | undefined {
  if (!account) return undefined;
  const login = account.login.replace(/\[bot\]$/, "");
  return { __typename: account.type, id: accountNodeId(account), databaseId: account.id, login, name: null };
}
