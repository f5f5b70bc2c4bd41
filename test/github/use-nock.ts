import nock from "nock";
import { afterAll, afterEach, beforeAll, expect } from "vitest";

/** Lets nock answer this file's HTTP calls. A test fails if it leaves one of its mocks unused. */
export function useNock(): void {
  beforeAll(() => {
    if (!nock.isActive()) nock.activate();
    nock.disableNetConnect();
  });
  afterEach(() => {
    const unused = nock.pendingMocks();
    nock.cleanAll();
    expect(unused).toEqual([]);
  });
  afterAll(() => nock.restore());
}
