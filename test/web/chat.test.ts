import fc from "fast-check";
import { expect, test } from "vitest";
import { chatMessage } from "../../src/core/cards/chat.ts";
import { code } from "../../src/core/text.ts";

const URL = "https://kotharo.example/requests/1";
const textOf = (markdown: string) => (chatMessage(markdown, URL) as { text: string }).text;

test("a notice keeps its code and bold, and ends with the one link", () => {
  expect(textOf("**writer** asks to merge `a` into [main](https://other.example)")).toBe(
    `*writer* asks to merge \`a\` into main\n<${URL}|Open>`,
  );
});

test("users' text never becomes a mention or a link, and never leaves its code span", () => {
  const pieces = fc.constantFrom(
    "<!channel>",
    "<@U1>",
    "@everyone",
    "`",
    "https://a.example",
    "www.a.example",
    "&",
    "\n",
    "x",
  );
  fc.assert(
    fc.property(fc.array(pieces, { minLength: 1 }), (parts) => {
      const [line = "", link] = textOf(`merge ${code(parts.join(""))}`).split("\n");
      expect(line).toMatch(/^merge `[^`]*`$/);
      expect(line).not.toMatch(/[<>]|@\w|:\/\/|www\./);
      expect(link).toBe(`<${URL}|Open>`);
    }),
    { seed: 5 },
  );
});

test("a long notice is cut to what Slack accepts", () => {
  expect(textOf("a & ".repeat(2000)).length).toBeLessThan(3000);
});
