import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const PAGES = ["README.md", ...readdirSync("docs").flatMap((name) => (name.endsWith(".md") ? [`docs/${name}`] : []))];
const read = (path) => readFileSync(path, "utf8");

function anchorsOf(path) {
  const headings = [...read(path).matchAll(/^#+ (.*)/gm)].map(([, text]) => text);
  return headings.map((text) =>
    text
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

test.each(PAGES)("every link in %s leads somewhere", (page) => {
  const broken = [...read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(([, file, anchor]) => {
    const target = file ? join(dirname(page), file) : page;
    return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test("the README lists every page", () => {
  expect(PAGES.slice(1).filter((page) => !read("README.md").includes(`(${page})`))).toEqual([]);
});

test("every rule in the table of rules names tests that exist", () => {
  const rows = read("docs/rules.md").match(/^\|.*\| (server|client|after the fact)\b.*/gm);
  expect(rows.length).toBeGreaterThan(20);
  const unproven = rows.filter((row) => {
    const named = [...row.matchAll(/`([\w/-]+)`: "(.+?)"/g)];
    return named.length === 0 || named.some(([, path, title]) => !read(`test/${path}.test.ts`).includes(title));
  });
  expect(unproven).toEqual([]);
});
