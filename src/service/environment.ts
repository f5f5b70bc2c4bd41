import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseEnv } from "node:util";
import type { z } from "zod";

export type Environment = Record<string, string | undefined>;

/** A fault in the operator's variables. Its message names each variable and never shows a value. */
export class ConfigError extends Error {}

export function dataDirOf(env: Environment): string {
  return resolve(env.KOTHARO_DATA_DIR ?? "data");
}

/** Where registration saves the app's credentials. */
export function credentialsFile(env: Environment): string {
  return join(dataDirOf(env), "credentials.env");
}

/** The process's variables, over those of `.env`, over the saved credentials. An empty variable is unset. */
export function loadEnvironment(processEnv: Environment = process.env, dotEnv = ".env"): Environment {
  const given = { ...readEnvFile(dotEnv), ...withoutBlanks(processEnv) };
  const saved = readEnvFile(credentialsFile(given));
  if (given.APP_ID && given.APP_ID !== saved.APP_ID) return given;
  if (given.PRIVATE_KEY_PATH) delete saved.PRIVATE_KEY;
  return { ...saved, ...given };
}

export function check<T>(schema: z.ZodType<T>, env: Environment): T {
  const result = schema.safeParse(env);
  if (result.success) return result.data;
  const problems = new Map(result.error.issues.map(({ path, message }) => [path[0], message]));
  throw new ConfigError([...problems].map(([name, message]) => `${String(name)} ${message}.`).join("\n"));
}

function readEnvFile(file: string): Environment {
  if (!existsSync(file)) return {};
  return withoutBlanks(parseEnv(new TextDecoder().decode(readFileSync(file))) as Environment);
}

function withoutBlanks(env: Environment): Environment {
  const trimmed = Object.entries(env).map(([name, value]) => [name, value?.trim()]);
  return Object.fromEntries(trimmed.filter(([, value]) => value));
}
