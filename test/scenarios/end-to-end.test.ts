import { test } from "vitest";
import { story } from "../contract/story.ts";
import { useWorld } from "./harness/use-world.ts";

const world = useWorld({ inProcess: false });

test("the built app, as a process of its own, holds and releases at each gate", () => story(world), 300_000);
