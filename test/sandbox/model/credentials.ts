import { generateKeyPairSync, randomBytes } from "node:crypto";

export interface Credentials {
  privateKey: string;
  publicKey: string;
  webhookSecret: string;
  clientId: string;
  clientSecret: string;
}

export function makeCredentials(): Credentials {
  return {
    ...generateKeyPairSync("rsa", {
      modulusLength: 2048,
      privateKeyEncoding: { type: "pkcs1", format: "pem" },
      publicKeyEncoding: { type: "spki", format: "pem" },
    }),
    webhookSecret: randomBytes(20).toString("hex"),
    clientId: `Iv23li${randomBytes(7).toString("hex")}`,
    clientSecret: randomBytes(20).toString("hex"),
  };
}
