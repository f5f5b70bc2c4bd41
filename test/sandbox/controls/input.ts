import type { Context } from "hono";
import { z } from "zod";
import { ORG } from "../model/cast.ts";
import { ApiError, found } from "../model/errors.ts";
import type { Hub } from "../model/hub.ts";
import type { Account, Repo } from "../model/types.ts";

/** A control's JSON body, which may be empty. */
export async function read<Schema extends z.ZodType>(c: Context, schema: Schema): Promise<z.output<Schema>> {
  try {
    return schema.parse(JSON.parse((await c.req.text()) || "{}"));
  } catch (error) {
    throw new ApiError(400, error instanceof z.ZodError ? z.prettifyError(error) : "Problems parsing JSON");
  }
}

/** By its name in the org, or by its full name. */
export function repoNamed(hub: Hub, name = ""): Repo {
  return found(hub.repo(name.includes("/") ? name : `${ORG}/${name}`), `There is no repo ${name}`);
}

export function accountNamed(hub: Hub, login: string): Account {
  return found(hub.account(login), `There is no account ${login}`);
}
