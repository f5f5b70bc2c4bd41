import { expect, test } from "vitest";
import { groupReports, reportComment, reportNotice, TOPICS } from "../../../src/gates/shared/reports/view.ts";

function reports(length: number) {
  return Array.from({ length }, (_, n) => ({
    data: {
      kind: "report",
      topic: "breaches",
      heading: "Breach",
      text: `<${n}>`.padEnd(500, "x"),
      advice: "Undo it.",
    } as const,
  }));
}

test.each([
  [1, 1],
  [5, 5],
  [6, 1],
  [1000, 11],
])("%i waiting reports take %i comments, which hold each one whole", (length, comments) => {
  const all = reports(length);
  const bodies = groupReports(all).map((group) =>
    reportComment(
      TOPICS.breaches,
      group.map(({ data }) => data),
    ),
  );
  expect(bodies).toHaveLength(comments);
  expect(bodies.join("").match(/<\d+>x+/g)).toEqual(all.map(({ data }) => data.text));
  expect(bodies.join("").match(/Undo it/g)).toHaveLength(length);
  for (const body of bodies) expect(body.length).toBeLessThan(65_000);
});

test("the notice of a mass change gives the count and the first few", () => {
  const notice = reportNotice(
    TOPICS.breaches,
    "acme/shop",
    reports(40).map(({ data }) => data),
  );
  expect(notice).toContain("Breach in `acme/shop`: 40 reports");
  expect(notice).toContain("35 more");
});
