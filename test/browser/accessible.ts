import axe from "axe-core";
import type { Page } from "playwright-core";
import { expect } from "vitest";

const NARROWEST = { width: 320, height: 640 };
const SMALLEST_TEXT_PX = 12;

/** Runs in the page. Gives a line for each thing that is cut off, lies off the screen or is too small to read. */
const LAYOUT_FAULTS = `(() => {
  const faults = [];
  const screen = document.documentElement.clientWidth;
  if (document.documentElement.scrollWidth > screen) faults.push("the page scrolls sideways");
  for (const element of document.body.querySelectorAll("*")) {
    if (!element.checkVisibility() || element.closest("svg, select > *")) continue;
    const name = element.outerHTML.slice(0, 120);
    const style = getComputedStyle(element);
    const { left, right, width, height } = element.getBoundingClientRect();
    if (width <= 1 && height <= 1) continue; // Only for screen readers.
    if (left < -1 || right > screen + 1) faults.push("off the screen: " + name);
    // The padding of a wrapped code span may hang over the edge of a box that does not clip.
    const slack = style.overflowX === "visible" ? 8 : 1;
    if (!element.matches("input, select, textarea") && element.clientWidth > 0 && element.scrollWidth > element.clientWidth + slack)
      faults.push("wider than its box: " + name);
    const text = [...element.childNodes].map((node) => (node.nodeType === Node.TEXT_NODE ? node.data : "")).join("").trim();
    const size = parseFloat(style.fontSize);
    if (text && size < ${SMALLEST_TEXT_PX}) faults.push(size + " px text: " + name);
    if (text.length > 5 && width < 3 * size && height > 4 * size) faults.push("a few letters a line: " + name);
  }
  return faults;
})()`;

const AXE_FAULTS = `axe.run({ resultTypes: ["violations"] }).then(({ violations }) =>
  violations.flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => id + ": " + html.slice(0, 120) + " " + failureSummary)))`;

/** Checks the page as it is now, on the narrowest phone: axe-core's rules, nothing clipped, and no text under 12 px. */
export async function expectAccessible(page: Page): Promise<void> {
  const before = page.viewportSize();
  await page.setViewportSize(NARROWEST);
  await page.evaluate(`${axe.source};undefined`);
  const faults = [...(await page.evaluate<string[]>(LAYOUT_FAULTS)), ...(await page.evaluate<string[]>(AXE_FAULTS))];
  if (before) await page.setViewportSize(before);
  expect({ url: page.url(), faults }).toEqual({ url: page.url(), faults: [] });
}
