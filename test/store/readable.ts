import { expect } from "vitest";
import { z } from "zod";
import * as inputs from "../../src/engine/inputs.ts";
import { parseSubjectKey } from "../../src/engine/subjects.ts";
import { PullInput } from "../../src/gates/merge/inputs.ts";
import { allTips } from "../../src/gates/refs/tip-table.ts";
import { FEATURES } from "../../src/service/features.ts";
import { answersOf } from "../../src/store/answers.ts";
import { DECLARED } from "../../src/store/checkpoints.ts";
import { pendingInputs, subjectsWithInputs } from "../../src/store/inputs.ts";
import { passkeyRulesOf } from "../../src/store/passkey-rules.ts";
import { toRequest } from "../../src/store/requests.ts";
import { revisionsOf } from "../../src/store/revisions.ts";
import type { Db } from "../../src/store/store.ts";

const THREAD_INPUTS = [inputs.CommandInput, inputs.ReviewInput, inputs.ClickInput, inputs.ReplyInput, PullInput];

/** Reads all stored JSON with the app's own schemas. They drop fields that they do not know, so none may be missing. */
export async function expectReadable(db: Db): Promise<void> {
  for (const { name, scope, value } of await db.selectFrom("checkpoints").selectAll().execute()) {
    const kind = DECLARED.get(name);
    const stored = JSON.parse(value);
    expect([name, kind?.scope, kind?.schema.parse(stored)]).toEqual([name, scope, stored]);
  }

  for (const row of await db.selectFrom("requests").selectAll().execute()) {
    const request = toRequest(row);
    const gate = FEATURES.find(({ gate }) => gate?.requests.gate === row.gate)?.gate;
    expect(gate?.requests.check(request).facts).toEqual(JSON.parse(row.facts));
    expect(request.view ?? {}).toEqual({ ...JSON.parse(row.view ?? "{}"), ...JSON.parse(row.decision ?? "{}") });
    await revisionsOf(db, row.id);
    await answersOf(db, row.id);
  }

  for (const repo of await db.selectFrom("repos").select("id").execute()) {
    await allTips(db, repo);
    await passkeyRulesOf(db, repo.id);
  }

  const kinds = FEATURES.flatMap(({ jobs }) => jobs ?? []).map(({ kind }) => kind);
  for (const subject of await subjectsWithInputs(db)) {
    const kind = kinds.find(({ name }) => name === parseSubjectKey(subject).name);
    for (const { data } of await pendingInputs(db, subject, z.looseObject({ kind: z.string() }))) {
      const schema = THREAD_INPUTS.find(({ shape }) => shape.kind.value === data.kind) ?? kind?.input;
      expect(schema?.parse(data)).toEqual(data);
    }
  }
}
