import { approve } from "./approve.ts";
import type { Command } from "./command.ts";
import { config } from "./config.ts";
import { deleteRef } from "./delete.ts";
import { deny } from "./deny.ts";
import { forcePush } from "./force-push.ts";
import { helpFor } from "./help.ts";
import { hold } from "./hold.ts";
import { moveTag } from "./move-tag.ts";
import { recheck } from "./recheck.ts";
import { restore } from "./restore.ts";
import { revoke } from "./revoke.ts";
import { setup } from "./setup.ts";
import { status } from "./status.ts";

const OTHERS = [approve, deny, revoke, hold, forcePush, deleteRef, moveTag, restore, status, recheck, config, setup];

export const COMMANDS: Command[] = [...OTHERS, helpFor(OTHERS)];
