import { generateKeyPairSync, type KeyObject, type KeyPairKeyObjectResult, randomBytes } from "node:crypto";

export interface Credentials {
  privateKey: string;
  publicKey: KeyObject;
  webhookSecret: string;
  clientId: string;
  clientSecret: string;
}

/** A key is slow to make, so the sandboxes of one process share it. */
let keys: KeyPairKeyObjectResult | undefined;

export function makeCredentials(): Credentials {
  keys ??= generateKeyPairSync("rsa", { modulusLength: 2048 });
  return {
    privateKey: String(keys.privateKey.export({ type: "pkcs1", format: "pem" })),
    publicKey: keys.publicKey,
    webhookSecret: randomBytes(20).toString("hex"),
    clientId: `Iv23li${randomBytes(7).toString("hex")}`,
    clientSecret: randomBytes(20).toString("hex"),
  };
}
