import { isDeepStrictEqual } from "node:util";
import type {
  PublicKeyCredentialCreationOptionsJSON,
  PublicKeyCredentialRequestOptionsJSON,
} from "@simplewebauthn/server";
import { z } from "zod";
import { Assertion, type Receipt } from "../core/receipts/receipt.ts";
import { challengeOf, hashOf, Statement } from "../core/receipts/statement.ts";
import { readJson } from "../store/json.ts";
import { addChallenge, notePasskeyUse, type Passkey, passkeysOf, takeChallenge } from "../store/passkeys.ts";
import { refuse, type Visit } from "./context.ts";

/** Loaded on first use: it would take a fifth of the server's start. */
const library = (): Promise<typeof import("@simplewebauthn/server")> => import("@simplewebauthn/server");

const CHALLENGE_MS = 2 * 60_000;
/** EdDSA, ES256 and RS256. The library's default grows with Node's version, and replicas may differ in that. */
const ALGORITHMS = [-8, -7, -257];
const STALE_CHALLENGE = "That passkey prompt has expired, was used already, or was for something else. Try again.";
const NO_ANSWER = "The browser sent no answer from a passkey. Passkeys need JavaScript; reload the page and try again.";

/** What a passkey's signature authorises. A challenge made for one purpose serves no other. */
const Purpose = z.discriminatedUnion("to", [
  z.object({
    to: z.literal("answer"),
    answers: z.array(
      z.object({ request: z.string(), token: z.string(), says: z.string(), names: z.array(z.string()) }),
    ),
  }),
  z.object({ to: z.literal("remove"), passkey: z.string() }),
  z.object({ to: z.literal("vouch") }),
  z.object({ to: z.literal("end-passkey-only") }),
  // `voucher` is the existing passkey that confirmed the new one.
  z.object({ to: z.literal("enrol"), voucher: z.string().nullable() }),
]);
export type Purpose = z.infer<typeof Purpose>;

const Challenge = z.object({ purpose: Purpose, statements: z.array(Statement) });
type Challenge = z.infer<typeof Challenge>;

export interface Signed {
  passkey: Passkey;
  statements: Statement[];
  proof: Pick<Receipt, "assertion" | "key">;
}

const base64url = z.string().regex(/^[\w-]{1,1400}$/);
const Credential = z.looseObject({ id: base64url, response: z.looseObject({ clientDataJSON: z.string() }) });
type Credential = z.infer<typeof Credential>;
const clientData = z.object({ challenge: base64url });
const transports = z.array(z.string().regex(/^[a-z-]{1,20}$/)).max(10);

/** With `statements`, the challenge is their hash. Otherwise it is random. */
export async function askForAssertion(
  c: Visit,
  purpose: Purpose,
  statements: Statement[] = [],
): Promise<PublicKeyCredentialRequestOptionsJSON> {
  const held = await heldPasskeys(c);
  if (held.length === 0) refuse(409, "You have no passkey yet. Add one on the Passkeys page.");
  const { generateAuthenticationOptions } = await library();
  const options = await generateAuthenticationOptions({
    rpID: site(c).hostname,
    challenge: statements.length > 0 ? Uint8Array.from(challengeOf(statements.map(hashOf))) : undefined,
    allowCredentials: held.map(descriptor),
    userVerification: "required",
    timeout: CHALLENGE_MS,
  });
  await storeChallenge(c, options.challenge, { purpose, statements });
  return options;
}

/** Refuses unless one of the visitor's passkeys signed for this purpose with the user verified. */
export async function checkAssertion(c: Visit, json: string, purpose: Purpose): Promise<Signed> {
  const { response, challenge, purpose: asked, statements } = await redeem(c, json);
  if (!isDeepStrictEqual(asked, purpose)) refuse(403, STALE_CHALLENGE);
  const passkey = (await heldPasskeys(c)).find(({ id }) => id === response.id);
  if (!passkey) refuse(403, "That passkey is not one of yours. Use one that your Passkeys page lists.");
  const { verifyAuthenticationResponse } = await library();
  const { authenticationInfo } = await verified(
    verifyAuthenticationResponse({
      ...expectations(c, challenge),
      response: response as never,
      credential: { id: passkey.id, publicKey: Buffer.from(passkey.public_key, "base64url"), counter: passkey.counter },
    }),
  );
  if (!(await notePasskeyUse(c.var.services.store.db, passkey.id, authenticationInfo.newCounter))) {
    refuse(403, STALE_CHALLENGE);
  }
  const assertion = z.object(Assertion.shape).safeParse(response.response).data ?? refuse(400, NO_ANSWER);
  return { passkey, statements, proof: { assertion, key: { id: passkey.id, publicKey: passkey.public_key } } };
}

export async function askForPasskey(c: Visit, voucher: string | null): Promise<PublicKeyCredentialCreationOptionsJSON> {
  const { id, login } = c.var.visitor.person;
  const { generateRegistrationOptions } = await library();
  const options = await generateRegistrationOptions({
    rpName: "Kotharo",
    rpID: site(c).hostname,
    userName: login,
    userDisplayName: login,
    userID: Buffer.from(String(id)),
    excludeCredentials: (await heldPasskeys(c)).map(descriptor),
    authenticatorSelection: { residentKey: "preferred", userVerification: "required" },
    supportedAlgorithmIDs: ALGORITHMS,
    timeout: CHALLENGE_MS,
  });
  await storeChallenge(c, options.challenge, { purpose: { to: "enrol", voucher }, statements: [] });
  return options;
}

export async function checkNewPasskey(
  c: Visit,
  json: string,
): Promise<{ voucher: string | null; key: Pick<Passkey, "id" | "public_key" | "counter" | "transports"> }> {
  const { response, challenge, purpose: asked } = await redeem(c, json);
  if (asked.to !== "enrol") refuse(403, STALE_CHALLENGE);
  const { verifyRegistrationResponse } = await library();
  const { registrationInfo } = await verified(
    verifyRegistrationResponse({
      ...expectations(c, challenge),
      response: response as never,
      supportedAlgorithmIDs: ALGORITHMS,
    }),
  );
  const { id, publicKey, counter, transports: ways } = registrationInfo.credential;
  if (id !== response.id) refuse(400, "The browser sent a passkey under another id than its own. Try again.");
  const public_key = Buffer.from(publicKey).toString("base64url");
  const key = { id, public_key, counter, transports: JSON.stringify(transports.catch([]).parse(ways)) };
  return { voucher: asked.voucher, key };
}

export function heldPasskeys(c: Visit): Promise<Passkey[]> {
  return passkeysOf(c.var.services.store.db, c.var.visitor.person.id);
}

function storeChallenge(c: Visit, id: string, challenge: Challenge): Promise<void> {
  const row = { id, user_id: c.var.visitor.person.id, purpose: JSON.stringify(challenge) };
  return addChallenge(c.var.services.store.db, { ...row, expires_at: Date.now() + CHALLENGE_MS });
}

/** Uses the challenge up before anything else is checked, so that each gets one try. */
async function redeem(c: Visit, json: string): Promise<{ response: Credential; challenge: string } & Challenge> {
  let response: Credential;
  let challenge: string;
  try {
    response = Credential.parse(JSON.parse(json));
    const clientJson = Buffer.from(response.response.clientDataJSON, "base64url").toString();
    challenge = clientData.parse(JSON.parse(clientJson)).challenge;
  } catch {
    refuse(400, NO_ANSWER);
  }
  const stored = await takeChallenge(c.var.services.store.db, challenge, c.var.visitor.person.id);
  // One that an older version stored just before an upgrade has another shape, and counts as expired.
  const asked = Challenge.safeParse(JSON.parse(stored ?? "null")).data ?? refuse(403, STALE_CHALLENGE);
  return { response, challenge, ...asked };
}

async function verified<T extends { verified: boolean }>(check: Promise<T>): Promise<T & { verified: true }> {
  const why = (cause: string): string => `The passkey could not be verified (${cause.slice(0, 200)}). Try again.`;
  const result = await check.catch((error: Error) => refuse(403, why(error.message)));
  if (!result.verified) refuse(403, why("its signature is wrong"));
  return { ...result, verified: true };
}

function expectations(
  c: Visit,
  expectedChallenge: string,
): { expectedChallenge: string; expectedOrigin: string; expectedRPID: string; requireUserVerification: true } {
  const { origin, hostname } = site(c);
  return { expectedChallenge, expectedOrigin: origin, expectedRPID: hostname, requireUserVerification: true };
}

/** From the operator's setting, never from a header. */
function site(c: Visit): URL {
  return new URL(c.var.services.config.publicUrl);
}

function descriptor(passkey: Passkey): { id: string; transports: string[] } {
  return { id: passkey.id, transports: readJson(z.array(z.string()), passkey.transports, "passkey") };
}
