import { Hono } from "hono";
import { code, nameOf, oneLine } from "../core/text.ts";
import { switchPasskeyOnly } from "../engine/passkey-only.ts";
import { keysOf, revokeKeys } from "../store/agent-keys.ts";
import { record } from "../store/ledger.ts";
import { isPasskeyOnly } from "../store/passkey-only.ts";
import { addPasskey, changePasskeys, type Passkey, removePasskey } from "../store/passkeys.ts";
import type { Db } from "../store/store.ts";
import { accessOf } from "./access.ts";
import { formOf, localPath, notFound, refuse, type Site, type Visit, type WebEnv } from "./context.ts";
import { PasskeysPage } from "./pages/passkeys.tsx";
import { byPerson, perMinute } from "./rate-limit.ts";
import { signedIn } from "./session.ts";
import { askForAssertion, askForPasskey, checkAssertion, checkNewPasskey, heldPasskeys } from "./webauthn.ts";

const MOST_PASSKEYS = 10;
const POSTS_A_MINUTE = 30;
const LAST_ONE = "Your last passkey cannot be removed. Add another first, or ask the operator for a reset.";

export function passkeyRoutes(): Site {
  return new Hono<WebEnv>()
    .use(signedIn)
    .get("/", show)
    .post("*", perMinute(POSTS_A_MINUTE, byPerson))
    .post("/challenge", challengeToAdd)
    .post("/", add)
    .post("/remove/challenge", async (c) => {
      const { id } = removable(await heldPasskeys(c), await formOf(c));
      return c.json({ get: await askForAssertion(c, { to: "remove", passkey: id }) });
    })
    .post("/remove", remove)
    .post("/revoke-key", revokeKey)
    .post("/only/on", (c) => switchOnly(c, true))
    .post("/only/off/challenge", async (c) => c.json({ get: await askForAssertion(c, { to: "end-passkey-only" }) }))
    .post("/only/off", (c) => switchOnly(c, false));
}

async function show(c: Visit): Promise<Response> {
  const { visitor, services } = c.var;
  const { db } = services.store;
  return c.html(
    <PasskeysPage
      visitor={visitor}
      passkeys={await heldPasskeys(c)}
      keys={await keysOf(db, visitor.person.id)}
      passkeyOnly={await isPasskeyOnly(db, visitor.person.id)}
      publicUrl={services.config.publicUrl}
      pairing={c.req.query("pairing")}
      next={localPath(c.req.query("next"))}
    />,
  );
}

async function revokeKey(c: Visit): Promise<Response> {
  const id = (await formOf(c)).get("key")?.match(/^[\da-f]+$/)?.[0] ?? notFound();
  const own = { id, user_id: c.var.visitor.person.id };
  await c.var.services.store.transaction(({ db }) => revokeKeys(db, own, "on the Passkeys page"));
  return c.redirect("/passkeys", 303);
}

async function switchOnly(c: Visit, on: boolean): Promise<Response> {
  if (!on) await checkAssertion(c, (await formOf(c)).get("assertion") ?? "", { to: "end-passkey-only" });
  else if ((await heldPasskeys(c)).length === 0) refuse(409, "Add a passkey first, or you could never say yes.");
  await switchPasskeyOnly(c.var.services.store, c.var.visitor.person, on);
  return c.redirect("/passkeys", 303);
}

/** A later passkey takes two calls: the first asks an existing one to vouch, and the second brings its signature. */
async function challengeToAdd(c: Visit): Promise<Response> {
  const held = await heldPasskeys(c);
  if (held.length === 0) {
    if ((await accessOf(c)).roles.size === 0) refuse(403, "Passkeys are for people with access to one of the repos.");
    return c.json({ create: await askForPasskey(c, null) });
  }
  refuseIfFull(held);
  const assertion = (await formOf(c)).get("assertion");
  if (!assertion) return c.json({ get: await askForAssertion(c, { to: "vouch" }), more: true });
  const { passkey: voucher } = await checkAssertion(c, assertion, { to: "vouch" });
  return c.json({ create: await askForPasskey(c, voucher.id) });
}

async function add(c: Visit): Promise<Response> {
  await enrolPasskey(c);
  return c.redirect(localPath((await formOf(c)).get("next")) ?? "/passkeys", 303);
}

/** Stores the new passkey that the form brings. */
export async function enrolPasskey(c: Visit): Promise<void> {
  const { person } = c.var.visitor;
  const form = await formOf(c);
  const { key, voucher } = await checkNewPasskey(c, form.get("credential") ?? "");
  await changePasskeys(c.var.services.store, person.id, async (db, held) => {
    const vouching = held.find(({ id }) => id === voucher);
    if (!vouching && (held.length > 0 || voucher !== null)) {
      refuse(403, "A passkey that you already have must confirm a new one. Start again from the Passkeys page.");
    }
    refuseIfFull(held);
    const name = distinctName(oneLine(form.get("name") ?? "", 60), held);
    const passkey = { ...key, name, user_id: person.id, login: person.login, created_at: Date.now(), used_at: null };
    if (!(await addPasskey(db, passkey))) refuse(409, "That passkey is enrolled already. Make a new one.");
    const how = vouching ? `confirmed by ${code(vouching.name)}` : "their first";
    await recordPasskeyChange(c, db, `added the passkey ${code(name)}, ${how}`);
  });
}

/** Adds a number to a name that is empty or taken, so that the list and the ledger tell passkeys apart. */
function distinctName(typed: string, held: Passkey[]): string {
  const comparable = (name: string): string => name.normalize("NFKC").toLowerCase().replace(/\s+/g, " ");
  const taken = new Set(held.map(({ name }) => comparable(name)));
  for (let number = 1; ; number++) {
    const name = typed && number === 1 ? typed : `${typed || "Passkey"} ${number}`;
    if (!taken.has(comparable(name))) return name;
  }
}

async function remove(c: Visit): Promise<Response> {
  const form = await formOf(c);
  const { id } = removable(await heldPasskeys(c), form);
  const { passkey: voucher } = await checkAssertion(c, form.get("assertion") ?? "", { to: "remove", passkey: id });
  await changePasskeys(c.var.services.store, c.var.visitor.person.id, async (db, held) => {
    const { name } = removable(held, form);
    await removePasskey(db, id);
    await recordPasskeyChange(c, db, `removed the passkey ${code(name)}, confirmed by ${code(voucher.name)}`);
  });
  return c.redirect("/passkeys", 303);
}

/** The passkey to remove. Refuses the last one: without it, a sign-in alone would be enough to enrol another. */
function removable(held: Passkey[], form: URLSearchParams): Passkey {
  const passkey = held.find(({ id }) => id === form.get("passkey")) ?? notFound();
  return held.length > 1 ? passkey : refuse(409, LAST_ONE);
}

function refuseIfFull(held: Passkey[]): void {
  if (held.length >= MOST_PASSKEYS) refuse(409, `You can have ${MOST_PASSKEYS} passkeys. Remove one first.`);
}

async function recordPasskeyChange(c: Visit, db: Db, did: string): Promise<void> {
  const actor = c.var.visitor.person;
  await record(db, { at: Date.now(), event: "passkey", actor, detail: `${nameOf(actor)} ${did}.` });
}
