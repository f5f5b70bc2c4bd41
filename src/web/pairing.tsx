import { Hono } from "hono";
import { switchPasskeyOnly } from "../engine/passkey-only.ts";
import { keysOf, MOST_KEYS } from "../store/agent-keys.ts";
import { confirmPairing, findPairing, removePairing, type StoredPairing } from "../store/pairings.ts";
import { isPasskeyOnly } from "../store/passkey-only.ts";
import { accessOf, hasRoleSomewhere } from "./access.ts";
import { formOf, refuse, type Site, type Visit, type WebEnv } from "./context.ts";
import { PairingPage } from "./pages/pairing.tsx";
import { enrolPasskey } from "./passkeys.tsx";
import { byPerson, perMinute } from "./rate-limit.ts";
import { signedIn } from "./session.ts";
import { askForPasskey, heldPasskeys } from "./webauthn.ts";

const POSTS_A_MINUTE = 30;
const GONE = "This link has expired or was used already. Run kotharo login again for a new one.";

/** Where a person confirms the `kotharo login` of a machine. */
export function pairingRoutes(): Site {
  return new Hono<WebEnv>()
    .use(signedIn)
    .get("/:id", async (c) => {
      const { visitor, services } = c.var;
      const pairing = await confirmable(c);
      const enrolled = (await heldPasskeys(c)).length > 0;
      const passkeyOnly = await isPasskeyOnly(services.store.db, visitor.person.id);
      return c.html(<PairingPage {...{ visitor, pairing, enrolled, passkeyOnly }} />);
    })
    .post("*", perMinute(POSTS_A_MINUTE, byPerson))
    .post("/:id/challenge", async (c) => {
      await confirmable(c);
      return c.json((await needsFirstPasskey(c)) ? { create: await askForPasskey(c, null) } : {});
    })
    .post("/:id", confirm)
    .post("/:id/refuse", async (c) => {
      await removePairing(c.var.services.store.db, (await unconfirmed(c)).id);
      return c.redirect("/passkeys?pairing=refused", 303);
    });
}

async function confirm(c: Visit): Promise<Response> {
  const { store } = c.var.services;
  const { person } = c.var.visitor;
  const { id } = await confirmable(c);
  // Enrol the passkey and switch on passkey-only before confirming, so that a failure never leaves an unprotected key.
  if (await needsFirstPasskey(c)) await enrolPasskey(c);
  // An unticked box switches nothing off.
  if ((await formOf(c)).has("passkeyOnly")) await switchPasskeyOnly(store, person, true);
  if (!(await confirmPairing(store.db, id, person))) refuse(410, GONE);
  return c.redirect("/passkeys?pairing=confirmed", 303);
}

/** With the box ticked and no passkey, they could never say yes. */
async function needsFirstPasskey(c: Visit): Promise<boolean> {
  return (await formOf(c)).has("passkeyOnly") && (await heldPasskeys(c)).length === 0;
}

async function unconfirmed(c: Visit): Promise<StoredPairing> {
  const id = c.req.param("id") ?? "";
  const pairing = /^[\da-f]+$/.test(id) ? await findPairing(c.var.services.store.db, { id }) : undefined;
  return pairing?.user_id === null ? pairing : refuse(410, GONE);
}

async function confirmable(c: Visit): Promise<StoredPairing> {
  const pairing = await unconfirmed(c);
  if (!hasRoleSomewhere(await accessOf(c), "write")) {
    refuse(403, "Agent keys are for people with write access to a repo that has the app. Ask an admin for it.");
  }
  if ((await keysOf(c.var.services.store.db, c.var.visitor.person.id)).length >= MOST_KEYS) {
    refuse(409, `You can have ${MOST_KEYS} agent keys. Revoke one on the Passkeys page, then open this link again.`);
  }
  return pairing;
}
