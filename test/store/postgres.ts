import { randomBytes } from "node:crypto";
import pg from "pg";

export const POSTGRES_URL = process.env.KOTHARO_TEST_DATABASE_URL || undefined;

export async function asAdmin(statement: string) {
  const client = new pg.Client(POSTGRES_URL);
  await client.connect();
  await client.query(statement).finally(() => client.end());
}

/** An empty database on the server in KOTHARO_TEST_DATABASE_URL, if that is set. */
export async function freshDatabase() {
  if (!POSTGRES_URL) return undefined;
  const name = `kotharo_${randomBytes(6).toString("hex")}`;
  await asAdmin(`create database ${name}`);
  const url = new URL(POSTGRES_URL);
  url.pathname = name;
  return { name, url: url.href, drop: () => asAdmin(`drop database if exists ${name} with (force)`) };
}
