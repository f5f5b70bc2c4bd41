import { createHash, generateKeyPairSync, randomBytes, sign } from "node:crypto";
import { isoCBOR } from "@simplewebauthn/server/helpers";

const [PRESENT, VERIFIED, HAS_KEY] = [0x01, 0x04, 0x40];
const sha256 = (data: string | Buffer) => createHash("sha256").update(data).digest();
const encoded = (data: string | Uint8Array) => Buffer.from(data).toString("base64url");

export interface Gesture {
  origin?: string;
  /** False for a touch without a fingerprint or PIN. */
  verified?: boolean;
}

/** One ES256 passkey in software. Like a synced passkey, it keeps no count of its signatures. */
export class Authenticator {
  readonly id = encoded(randomBytes(16));
  readonly #keys = generateKeyPairSync("ec", { namedCurve: "P-256" });
  readonly #origin: string;

  constructor(origin: string) {
    this.#origin = origin;
  }

  create({ challenge }: { challenge: string }, gesture: Gesture = {}) {
    const { x = "", y = "" } = this.#keys.publicKey.export({ format: "jwk" });
    const key = new Map<number, number | Uint8Array>([
      [1, 2],
      [3, -7],
      [-1, 1],
    ]);
    key.set(-2, Uint8Array.from(Buffer.from(x, "base64url"))).set(-3, Uint8Array.from(Buffer.from(y, "base64url")));
    const id = Buffer.from(this.id, "base64url");
    const authData = Buffer.concat([
      this.#header(HAS_KEY, gesture),
      Buffer.alloc(16),
      Buffer.of(0, id.length),
      id,
      isoCBOR.encode(key),
    ]);
    const attestation = Object.entries({ fmt: "none", attStmt: new Map(), authData: Uint8Array.from(authData) });
    return this.#credential({
      clientDataJSON: encoded(this.#clientData("webauthn.create", challenge, gesture)),
      attestationObject: encoded(isoCBOR.encode(new Map(attestation))),
    });
  }

  get({ challenge }: { challenge: string }, gesture: Gesture = {}) {
    const [header, clientData] = [this.#header(0, gesture), this.#clientData("webauthn.get", challenge, gesture)];
    return this.#credential({
      clientDataJSON: encoded(clientData),
      authenticatorData: encoded(header),
      signature: encoded(sign("sha256", Buffer.concat([header, sha256(clientData)]), this.#keys.privateKey)),
    });
  }

  #header(flags: number, { verified = true }: Gesture) {
    const site = sha256(new URL(this.#origin).hostname);
    return Buffer.concat([site, Buffer.of(flags | PRESENT | (verified ? VERIFIED : 0)), Buffer.alloc(4)]);
  }

  #clientData(type: string, challenge: string, { origin = this.#origin }: Gesture) {
    return JSON.stringify({ type, challenge, origin });
  }

  #credential(response: object) {
    return JSON.stringify({ id: this.id, rawId: this.id, type: "public-key", clientExtensionResults: {}, response });
  }
}
