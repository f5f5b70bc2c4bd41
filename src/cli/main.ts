#!/usr/bin/env node
import { Command } from "commander";
import { addAudit } from "./audit.ts";
import { addDatabase } from "./database.ts";
import { addDoctor } from "./doctor.ts";
import { addGate } from "./gate.ts";
import { addPasskeys } from "./passkeys.ts";
import { addServe } from "./serve.ts";
import { addUnprotect } from "./unprotect.ts";

// Each command imports what it needs when it runs, so that all of them start quickly.
const program = new Command("kotharo");
for (const add of [addServe, addGate, addDoctor, addAudit, addPasskeys, addDatabase, addUnprotect]) add(program);
await program.parseAsync();
