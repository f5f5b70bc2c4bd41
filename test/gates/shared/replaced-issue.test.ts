import { expect, test } from "vitest";
import type { Repo } from "../../../src/core/repo.ts";
import { risksFeature } from "../../../src/gates/shared/risks/feature.ts";
import { addRisks, risksOf } from "../../../src/gates/shared/risks/table.ts";
import { KINDS, useStores } from "../../store/stores.ts";

const stores = useStores();

test.each(KINDS)(
  "on %s, a replaced issue passes on its holds, even where a name is taken, and no label",
  async (kind) => {
    const { db } = await stores.open(kind);
    await addRisks(db, 1, 1, [
      { id: "hold", text: "old" },
      { id: "risk:billing", text: "label", label: "risk:billing" },
    ]);
    await addRisks(db, 1, 2, [{ id: "hold", text: "new", released: true }]);
    await risksFeature.onIssueReplaced(db, { id: 1 } as Repo, 1, 2);
    expect(await risksOf(db, 1, 2)).toEqual([
      { id: "hold", text: "new", released: true },
      { id: "hold-2", text: "old", released: false },
    ]);
  },
);
