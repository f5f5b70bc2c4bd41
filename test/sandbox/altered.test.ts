import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { MECHANISMS } from "../bench/mechanisms.ts";
import { BUGS } from "../simulation/planted.ts";

const folder = new URL("../../src/", import.meta.url);
const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => /\.tsx?$/.test(name));
const source = names.map((name) => readFileSync(new URL(name, folder), "utf8")).join("\n");

test.each([...BUGS, ...Object.values(MECHANISMS).flat()])("the source has $right just once", ({ right }) => {
  expect(source.split(right).length - 1).toBe(1);
});
