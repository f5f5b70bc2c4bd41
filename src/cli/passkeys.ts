import type { Command } from "commander";
import type { KeyFile } from "../core/receipts/receipt.ts";

export function addPasskeys(program: Command): void {
  const passkeys = program.command("passkeys").description("look after people's passkeys");

  passkeys
    .command("export")
    .description("print everyone's public keys, removed ones included, for `kotharo verify --keys`")
    .action(printKeys);

  passkeys
    .command("reset")
    .argument("<login>", "their GitHub login")
    .description(
      "remove a person's passkeys and agent keys and sign them out, so that they can enrol a first one again",
    )
    .action((login: string) => reset(login.trim().replace(/^@/, "")));
}

async function printKeys(): Promise<void> {
  const { withStore } = await import("../service/storage.ts");
  const { exportPasskeys } = await import("../store/passkeys.ts");
  const keys = await withStore(({ db }) => exportPasskeys(db));
  const file: KeyFile = { version: 1, exportedAt: new Date().toISOString(), keys };
  console.log(JSON.stringify(file, null, 2));
}

async function reset(login: string): Promise<void> {
  const { withStore } = await import("../service/storage.ts");
  const { revokeKeys } = await import("../store/agent-keys.ts");
  const { record } = await import("../store/ledger.ts");
  const { ownersNamed } = await import("../store/owners.ts");
  const { changePasskeys, forgetPerson } = await import("../store/passkeys.ts");
  const { count, nameOf } = await import("../core/text.ts");
  await withStore(async (store) => {
    const withPasskeys = await ownersNamed(store.db, "passkeys", login);
    const found = [...withPasskeys, ...(await ownersNamed(store.db, "agent_keys", login))];
    const owners = [...new Map(found.map((owner) => [owner.id, owner])).values()];
    if (owners.length === 0)
      throw new Error(`${login} has no passkeys and no agent keys. After a rename, try their earlier login.`);
    for (const actor of owners) {
      const removed = await changePasskeys(store, actor.id, async (db, held) => {
        const passkeys = count(held.length, "passkey");
        const detail = `The operator reset the passkeys of ${nameOf(actor)}, which removed ${passkeys}.`;
        await forgetPerson(db, actor.id);
        await record(db, { at: Date.now(), event: "passkey", actor, detail });
        const keys = await revokeKeys(db, { user_id: actor.id }, "by the operator's reset");
        return `${passkeys} and ${count(keys, "agent key")}`;
      });
      console.log(`Removed ${removed} of ${actor.login} (account ${actor.id}), and signed them out.`);
    }
  });
}
